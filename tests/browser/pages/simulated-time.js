// Runs the REPL faster than real time, on an offline context whose clock waits for the page.

const SAMPLE_RATE = 8000;
const STEP_S = 0.128;
const RENDER_WAIT_MS = 30;

/**
 * Evaluates each of `script`'s [seconds, code] at its time.
 * Gives the 2 s of both channels that follow each of `cycles`, less 0.1 s.
 */
export async function simulate(script, seconds, cycles) {
  const { getAudioContext, setAudioContext, setSuperdoughAudioController, host } = globalThis;
  await getAudioContext().close();
  const context = new OfflineAudioContext(2, seconds * SAMPLE_RATE, SAMPLE_RATE);
  Object.assign(context, { baseLatency: 0, getOutputTimestamp: () => ({}) });
  setAudioContext(context);
  setSuperdoughAudioController(null);

  let waitUntil = 0;
  const step = async (time) => {
    if (time >= script[0]?.[0]) {
      await host.run(script.shift()[1]);
      // Long enough for every cycle of the new code to have been rendered once.
      waitUntil = time + 12;
    }
    if (host.repl.scheduler.started) host.repl.scheduler.clock.start();
    if (time < waitUntil) await new Promise((done) => setTimeout(done, RENDER_WAIT_MS));
    else await Promise.resolve();
    if (time + 2 * STEP_S < seconds) context.suspend(time + STEP_S).then(() => step(time + STEP_S));
    context.resume();
  };
  context.suspend(STEP_S).then(() => step(STEP_S));
  const audio = await context.startRendering();

  const { timeline } = globalThis.samuel.session.player;
  return cycles.map((cycle) => {
    const first = Math.round((timeline.timeAt(cycle) - 0.1) * SAMPLE_RATE);
    const excerpt = (channel) =>
      audio.getChannelData(channel).slice(first, first + 2 * SAMPLE_RATE);
    return { sampleRate: SAMPLE_RATE, first, samples: [[...excerpt(0)], [...excerpt(1)]] };
  });
}
