import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pRetry from 'p-retry';
import { rivalOf, storyOf } from './stories.ts';

/** By name, since 0.1's client has classes of its own. */
const OUTAGES = ['TemporalError', 'NoWorkerError'];

/**
 * The person of one task, who plays its story to the end and keeps what the oracle needs. A `noisy` one sends everything
 * twice; a decision on a hold also comes under another id at once, and is followed by a late one. A `slow` one leaves
 * the first hold until after the upgrade.
 */
export class Person {
  events = [];
  receipts = [];
  comments = [];
  /** The decision that has been sent and not yet answered. */
  sending;

  constructor(site, id, { noisy = false, slow = false } = {}) {
    Object.assign(this, { site, id, noisy, slow, story: storyOf(id), beganBeforeUpgrade: !site.isUpgraded });
    this.project = this.story.onForge ? site.market : site.shop;
    site.plays.push(this);
    this.played = this.play().catch((cause) => {
      site.failure ??= new Error(`${id}: ${cause.message}`, { cause });
    });
  }

  /** Through the client of whichever release is installed now. */
  get task() {
    return this.project.lastword.task(this.id);
  }

  async play() {
    const { id, story } = this;
    const input = { id, request: `Add ${id}`, responsibleUserId: 'lead', ...story.input };
    await this.throughOutages(() => this.project.lastword.start(input));
    for (const act of story.endings ?? []) {
      await this.followToEnd();
      await this.awaitUpgrade();
      await act(this);
    }
    this.result = await this.followToEnd();
  }

  async followToEnd() {
    await this.throughOutages(async () => {
      for await (const event of this.task.events({ after: this.events.length, signal: this.site.signal })) {
        this.events.push(event);
        if (event.type === 'run.started') await this.story.runs?.[event.run - 1]?.(this);
        if (event.type === 'hold.opened') await this.answer(event.hold);
      }
    });
    return await this.throughOutages(() => this.task.result());
  }

  async answer(hold) {
    const act = this.story.holds?.[hold.number - 1];
    if (!act || /could not/.test(hold.detail)) throw new Error(`No such hold is in its story: ${JSON.stringify(hold)}`);
    this.hold = hold;
    if (this.slow) await this.awaitUpgrade();
    await act(this);
  }

  async awaitUpgrade() {
    this.site.idle++;
    await this.site.upgraded;
    this.site.idle--;
  }

  async decide(signal, fields = {}) {
    const hold = this.hold.number;
    if (fields.comment) this.comments.push(fields.comment);
    const copies = this.noisy ? ['first', 'first', 'rival'] : ['first'];
    await Promise.all(
      copies.map((copy) => this.send(signal, { hold, ...fields, requestId: `${copy} ${signal} ${hold}` })),
    );
    if (this.noisy) await this.send('reject', { hold, requestId: `late after ${signal} ${hold}` });
  }

  async comment(comment) {
    await this.steer('comment', comment);
    writeFileSync(join(this.site.marks, `${this.id}.${this.comments.length}`), '');
  }

  /** As a service would that never stored the receipt. */
  async repeatFirstComment() {
    const [comment] = this.comments;
    if (this.noisy) await this.send('comment', { comment, requestId: `comment ${comment}` });
  }

  reopen(comment) {
    return this.steer('reopen', comment);
  }

  land() {
    return this.steer('land');
  }

  async steer(signal, comment) {
    if (comment) this.comments.push(comment);
    const send = () => this.send(signal, { comment, requestId: `${signal} ${comment ?? 'it'}` });
    this.sending = signal;
    for (const receipt of await Promise.all(this.noisy ? [send(), send()] : [send()]))
      if (receipt.status !== 'accepted') throw new Error(`${signal} was refused: ${receipt.reason}`);
    this.sending = undefined;
  }

  async send(signal, decision) {
    for (;;) {
      const receipt = await this.throughOutages(() => this.task.decide(signal, { by: 'lead', ...decision }));
      if (receipt.status === 'pending') continue;
      this.receipts.push(receipt);
      return receipt;
    }
  }

  async letRivalLand() {
    await new Person(this.site, rivalOf(this.id), { noisy: this.noisy }).played;
  }

  async review(verdict, comment) {
    if (comment) this.comments.push(comment);
    const { id } = await this.site.forge.review('lead', await this.pullRequest(), verdict, {
      body: comment ?? '',
      commit: this.hold.commit,
    });
    // A review has no receipt, and has to count all the same.
    this.receipts.push({ status: 'accepted', requestId: `review-${id}` });
  }

  async merge() {
    await this.site.forge.merge('dev', await this.pullRequest());
  }

  /** Its number, once the forge shows the held commit with its findings. */
  pullRequest() {
    const { forge } = this.site;
    const find = async () => {
      const { number, head } = await forge.get(`/pulls/main/lastword/${this.id}`);
      if (head.sha !== this.hold.commit) throw new Error('The pull request is behind');
      if (this.story.lineComments && (await forge.lineComments(number)).length === 0) throw new Error('No findings');
      return number;
    };
    return this.keepTrying(find, () => true);
  }

  throughOutages(call) {
    return this.keepTrying(call, ({ error }) => OUTAGES.includes(error.name));
  }

  /** The test ends a run in which nothing moves. */
  keepTrying(call, shouldRetry) {
    return pRetry(call, { retries: Infinity, minTimeout: 1000, factor: 1, shouldRetry, signal: this.site.signal });
  }
}
