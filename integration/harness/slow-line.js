import { once } from 'node:events';
import net from 'node:net';

/** A line that carries the server's bytes to its clients at a fixed rate each. */
export class SlowLine {
  port = 0;
  /** How many bytes have reached the clients. */
  bytes = 0;

  /**
   * Opens a line on a loopback port until the test ends.
   * @param {import('node:test').TestContext} t
   * @param {import('./server.js').Server} server
   * @param {number} bitsPerSecond
   */
  static async to(t, server, bitsPerSecond) {
    const line = new SlowLine();
    const listener = net.createServer({ noDelay: true }, (near) => {
      const far = net.connect({ host: '127.0.0.1', port: server.port, noDelay: true });
      near.pipe(far);
      let freeAt = 0;
      far.on('data', (bytes) => {
        // A timer that fires late is made up for, but an idle line saves nothing up.
        freeAt = Math.max(freeAt, performance.now() - 20) + (bytes.length * 8000) / bitsPerSecond;
        far.pause();
        const deliver = () => {
          line.bytes += bytes.length;
          near.write(bytes);
          far.resume();
        };
        setTimeout(deliver, Math.max(0, freeAt - performance.now())).unref();
      });
      far.on('close', () => setTimeout(() => near.end(), 100).unref());
      near.on('close', () => far.destroy());
      for (const socket of [near, far]) socket.on('error', () => {}); // A reset is a way to close.
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    line.port = /** @type {net.AddressInfo} */ (listener.address()).port;
    listener.unref();
    t.after(() => listener.close());
    return line;
  }
}
