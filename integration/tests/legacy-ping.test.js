// The server list's ping from before 1.7.

import assert from 'node:assert/strict';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';

import { VERSION, startServer } from '../harness/index.js';

const wide = (text) => Buffer.from(text, 'utf16le').swap16();

test('each form of the legacy ping is answered, and a handshake that starts alike still works', async (t) => {
  const server = await startServer(t, { 'network.motd': 'Café', 'network.max_players': 7 });
  await server.join('Alice');
  const ask = (...parts) => {
    const socket = net.connect(server.port, '127.0.0.1');
    socket.write(Buffer.concat(parts.map((part) => Buffer.from(part))));
    return buffer(socket);
  };
  const kick = (text) => Buffer.concat([Buffer.from([0xff, 0, text.length]), wide(text)]);
  const versioned = kick(['§1', 127, VERSION, 'Café', 1, 7].join('\0'));
  const host = [[0, 11], wide('MC|PingHost'), [0, 9, 78, 0, 1], wide('a'), [0, 0, 0, 1]];
  assert.deepEqual(await ask([0xfe]), kick('Café§1§7'));
  assert.deepEqual(await ask([0xfe, 1]), versioned);
  assert.deepEqual(await ask([0xfe, 1, 0xfa], ...host), versioned);

  const handshake = [[0xfe, 1, 0, 0x87, 6, 0xf6, 1], 'a'.repeat(246), [0, 1, 1]];
  const status = await ask(...handshake, [1, 0], [9, 1], Buffer.alloc(8));
  assert.match(status.toString(), /"protocol":775/);
});
