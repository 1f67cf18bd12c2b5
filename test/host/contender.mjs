// Tries each lock that it is sent, all at once, says which it won, and never lets go.
import { tryLock } from '../../dist/host/lock.js';

process.on('message', async (paths) => {
  const locks = await Promise.all(paths.map(tryLock));
  process.send(paths.filter((_, index) => locks[index]));
});
process.send('ready');
