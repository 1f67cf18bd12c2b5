import { learn as drawLessons } from '../../activities/learn.js';
import { localJob } from '../../activities/local.js';
import { eventsAfter } from '../../client/events.js';
import { lessonFilesOf } from '../../project/lessons.js';
import { findProject } from '../../project/project.js';
import { makeStateDir } from '../../project/state-directory.js';
import { plural } from '../../text/index.js';
import type { Action } from '../options.js';
import { print } from '../output.js';
import { withLastword } from '../session.js';

export const learn: Action<{ global?: boolean }> = (options, id) =>
  withLastword(options, async (lastword) => {
    const task = lastword.task(id);
    const events = await eventsAfter(task, 0);
    // Here and not in a Temporal worker, since the file is the caller's own.
    const project = findProject(options.config);
    const file = lessonFilesOf(project.dir)[options.global ? 'global' : 'project'];
    makeStateDir(project.stateDir);
    const added = await drawLessons(await localJob(project), await task.state(), events, file);
    print({ file, added }, () =>
      added.length > 0
        ? `Added ${plural(added.length, 'lesson')} to ${file}:\n${added.map((lesson) => `- ${lesson}`).join('\n')}`
        : 'Nothing new to learn from this task.',
    );
  });
