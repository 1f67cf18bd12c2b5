import assert from 'node:assert/strict';
import { test } from 'node:test';
import { totalOf } from './orders.mjs';

test('adds up orders', () => {
  assert.equal(totalOf([{ cents: 250 }, { cents: 100 }]), 350);
});
