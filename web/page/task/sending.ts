import { useEffect, useState } from 'preact/hooks';
import type { Receipt } from '../../../contract/index.js';
import { asApiError, post, randomId } from '../api.js';
import { didOf, sentence, type Tone } from '../words.js';
import { useTask } from './context.js';
import { payloadOf } from './draft.js';

interface Answer {
  tone: Tone;
  text: string;
}

interface Sending {
  isSending: boolean;
  answer?: Answer;
  send(): Promise<void>;
  dismiss(): void;
}

/** Sends the draft, which is discarded only once it has been accepted. */
export function useSending(): Sending {
  const { state, events, draft, edit, discard } = useTask();
  const [isSending, setSending] = useState(false);
  const [answer, setAnswer] = useState<Answer>();

  const settle = (refusal?: string): void => {
    if (refusal) edit({ requestId: undefined });
    else discard();
    setAnswer(
      refusal
        ? { tone: 'bad', text: `Refused: ${refusal.replace(/\.?$/, '.')} What you wrote is kept.` }
        : { tone: 'good', text: `You ${didOf(draft.signal ?? '')}.` },
    );
  };

  // If the receipt was pending or got lost, the task's events bring the verdict.
  const verdict =
    draft.requestId && events.findLast((event) => 'requestId' in event && event.requestId === draft.requestId);
  useEffect(() => {
    if (verdict && !isSending) settle(verdict.type === 'decision.refused' ? verdict.reason : undefined);
  }, [verdict, isSending]);

  const send = async (): Promise<void> => {
    const requestId = draft.requestId ?? randomId();
    edit({ requestId });
    setSending(true);
    setAnswer(undefined);
    try {
      const receipt = await post<Receipt>(`api/tasks/${state.id}/${draft.signal}`, {
        ...payloadOf(draft, state),
        requestId,
      });
      if (receipt.status === 'pending')
        setAnswer({ tone: 'warn', text: 'It is delivered, and will be judged as soon as a worker runs.' });
      else settle(receipt.status === 'refused' ? receipt.reason : undefined);
    } catch (thrown) {
      const { message, isFinal } = asApiError(thrown);
      setAnswer({
        tone: 'bad',
        text: `${sentence(message)} What you wrote is kept${isFinal ? '' : ', and it is safe to send again'}.`,
      });
    }
    setSending(false);
  };
  return { isSending, answer, send, dismiss: () => setAnswer(undefined) };
}
