import { expect, test } from 'vitest';
import { protectMatcher } from '../../dist/activities/workspace/snapshot.js';

test.each(['app/(admin)', 'app/(admin)/', 'app/(admin)//', './app/(admin)'])(
  '%s protects that folder, what is in it and what it is in, and no neighbour',
  (glob) => {
    const paths = ['app', 'app/(admin)', 'app/(admin)/page', 'app/(admin)s', 'apps'];
    expect(paths.filter(protectMatcher([glob]))).toEqual(['app', 'app/(admin)', 'app/(admin)/page']);
  },
);
