import type { TaskEvent } from '../../client/index.js';
import { learnFrom } from '../../worker/learn.js';
import { findProject } from '../../worker/project.js';
import { plural } from '../../workflows/contract/text.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { withLastword } from '../session.js';

export const learn: Action<{ global?: boolean }> = (options, id) =>
  withLastword(options, async (lastword) => {
    const task = lastword.task(id);
    const events: TaskEvent[] = [];
    for await (const event of task.events({ follow: false })) events.push(event);
    const { file, added } = await learnFrom(
      findProject(options.config),
      await task.state(),
      events,
      options.global ? 'global' : 'project',
    );
    print({ file, added }, () =>
      added.length > 0
        ? `Added ${plural(added.length, 'lesson')} to ${file}:\n${added.map((lesson) => `- ${lesson}`).join('\n')}`
        : 'Nothing new to learn from this task.',
    );
  });
