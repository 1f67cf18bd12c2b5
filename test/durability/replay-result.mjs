// An interceptor for the replay tests alone. It hands out what each run ends with, which replay itself does not compare.
import { proxySinks } from '@temporalio/workflow';

const { replay } = proxySinks();

export const interceptors = () => ({
  inbound: [
    {
      async execute(input, next) {
        const result = await next(input);
        replay.ended(result);
        return result;
      },
    },
  ],
  outbound: [
    {
      continueAsNew(input, next) {
        replay.ended(input.args[1]);
        return next(input);
      },
    },
  ],
});
