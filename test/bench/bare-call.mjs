// The least that a command can do: connect Temporal's client, and make one call.
import { Client, Connection } from '@temporalio/client';

const connection = await Connection.connect({ address: process.argv[2], apiKey: process.argv[4], tls: false });
await new Client({ connection }).workflow.getHandle(process.argv[3]).describe();
await connection.close();
