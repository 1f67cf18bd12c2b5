/** A JSON line on standard error, as the worker writes them. */
export function log(level: 'info' | 'error', message: string, fields: object = {}): void {
  process.stderr.write(`${JSON.stringify({ time: new Date(), level, message, ...fields })}\n`);
}
