// A fake microphone that stands in a room: it hears a singer, and the speakers if they are loud,
// after a round trip that the page is not told. Chromium's own fake device can hear neither on cue.

(() => {
  const acoustics = { roundTripS: 0, leak: 0, opened: [] };
  const inputs = [
    { kind: 'audioinput', deviceId: 'usb', label: 'USB microphone' },
    { kind: 'audioinput', deviceId: 'headset', label: 'Headset' },
  ];
  let air, track, song;

  navigator.mediaDevices.enumerateDevices = async () => inputs;
  navigator.mediaDevices.getUserMedia = async ({ audio }) => {
    const { context } = await acoustics.session();
    const { label } =
      inputs.find(({ deviceId }) => deviceId === audio.deviceId?.exact) ?? inputs[0];
    const capsule = context.createMediaStreamDestination();
    air = new DelayNode(context, { delayTime: acoustics.roundTripS });
    air.connect(capsule);
    const speakers = globalThis.tap.attach(context).input;
    speakers.connect(new GainNode(context, { gain: acoustics.leak })).connect(air);
    // A stream that nothing feeds would stall, where a real one goes on.
    const silence = new ConstantSourceNode(context, { offset: 0 });
    silence.connect(air);
    silence.start();
    [track] = capsule.stream.getAudioTracks();
    Object.defineProperty(track, 'label', { value: label });
    acoustics.opened.push({ label, ...audio });
    return capsule.stream;
  };

  acoustics.rehearse = async (wav) => {
    song = await (
      await acoustics.session()
    ).context.decodeAudioData(Uint8Array.fromBase64(wav).buffer);
  };

  /** In time with what the speakers play at `time`. */
  acoustics.sing = (time) => {
    const source = new AudioBufferSourceNode(air.context, { buffer: song });
    const late = Math.max(0, air.context.currentTime + 0.02 - time);
    source.connect(air);
    source.start(time + late, late);
  };

  acoustics.unplug = () => {
    track.stop();
    track.dispatchEvent(new Event('ended'));
  };

  globalThis.acoustics = acoustics;
})();
