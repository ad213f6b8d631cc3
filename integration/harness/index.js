// What tests import. A typical one:
//
//   const server = await startServer(t);
//   const alice = await server.join('Alice');
//   await server.command('say hello', /hello/);
//   await alice.heard(/hello/);

export { PROTOCOL, VERSION, gameData, plainText } from './checker/wire.js';
export { startAccountService } from './accounts.js';
export { LaggyLine } from './lag.js';
export { withExamples, withPlugins } from './plugins.js';
export { runProgram, temporaryFolder } from './program.js';
export { startServer } from './server.js';
export { until } from './wait.js';
