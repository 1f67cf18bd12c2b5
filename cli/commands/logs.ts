import { createReadStream, readFileSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as delay } from 'node:timers/promises';
import colors from 'picocolors';
import type { TaskHandle } from '../../client/index.js';
import { taskIdSchema } from '../../contract/index.js';
import { listRuns, type RunFiles } from '../../project/logs.js';
import { findProject } from '../../project/project.js';
import { printable } from '../../text/index.js';
import { untilEndOrHold } from '../follow.js';
import type { Action } from '../options.js';
import { notice, print } from '../output.js';
import { withLastword } from '../session.js';

interface LogOptions {
  run?: number;
  prompts: boolean;
  follow?: boolean;
}

const POLL_MS = 200;

export const logs: Action<LogOptions> = async (options, id) => {
  const { stateDir } = findProject(options.config);
  const allRuns = (): RunFiles[] => (taskIdSchema.safeParse(id).success ? listRuns(stateDir, id) : []);
  const runs = (): RunFiles[] => allRuns().filter(({ run }) => options.run === undefined || run === options.run);
  const printer = new Printer(options.prompts);
  const printNew = async (): Promise<void> => (options.json ? undefined : printer.printNew(runs()));

  if (options.follow) await withLastword(options, (lastword) => whileRunning(lastword.task(id), printNew));
  if (runs().length === 0) {
    await withLastword(options, (lastword) => lastword.task(id).progress());
    const last = allRuns().findLast(({ run }) => run)?.run;
    if (last)
      throw new Error(`--run: this host has no run ${options.run} of ${id}. The last that it has is run ${last}`);
    notice('There are no such logs here. They stay on the host that ran the step, and are removed after "keepLogs".');
  }
  await printNew();
  if (options.json) {
    const read = (path: string | null): string | null => path && readFileSync(path, 'utf8');
    print(
      runs().map((run) => ({
        ...run,
        prompt: options.prompts ? read(run.prompt) : null,
        transcript: read(run.transcript),
      })),
      String,
    );
  }
};

async function whileRunning(task: TaskHandle, poll: () => Promise<void>): Promise<void> {
  const stopped = untilEndOrHold(task, 0, () => {}).then(() => true);
  do await poll();
  while (!(await Promise.race([stopped, delay(POLL_MS, false)])));
}

/** Prints what each transcript has gained, with a heading whenever it turns to another. */
class Printer {
  private readonly progress = new Map<string, { bytes: number; decoder: StringDecoder }>();
  private readonly shownPrompts = new Set<string>();
  private current = '';

  constructor(private readonly prompts: boolean) {}

  async printNew(runs: RunFiles[]): Promise<void> {
    for (const run of runs) {
      this.printPrompt(run);
      const read = this.progress.get(run.transcript) ?? { bytes: 0, decoder: new StringDecoder() };
      this.progress.set(run.transcript, read);
      for await (const chunk of createReadStream(run.transcript, { start: read.bytes })) {
        this.heading(`${run.title}: transcript`);
        read.bytes += chunk.length;
        process.stdout.write(printable(read.decoder.write(chunk)));
      }
    }
  }

  /** A run's prompt is written a moment after its transcript is opened, so it is looked for every time. */
  private printPrompt({ title, prompt }: RunFiles): void {
    if (!prompt || !this.prompts || this.shownPrompts.has(prompt)) return;
    this.shownPrompts.add(prompt);
    this.heading(`${title}: prompt`);
    process.stdout.write(printable(readFileSync(prompt, 'utf8')));
  }

  private heading(title: string): void {
    if (title !== this.current) process.stdout.write(`${this.current && '\n'}${colors.bold(`━━ ${title} ━━`)}\n`);
    this.current = title;
  }
}
