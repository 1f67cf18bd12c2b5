import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { TaskEvent } from '../../../contract/index.js';
import type { Me, View } from '../../api/shapes.js';
import type { Drafting } from './draft.js';
import type { Step } from './steps.js';

export interface OpenTask extends View, Drafting {
  me: Me;
  title: string;
  events: TaskEvent[];
  steps: Step[];
}

export const TaskContext = createContext<OpenTask | undefined>(undefined);

export const useTask = (): OpenTask => useContext(TaskContext) as OpenTask;
