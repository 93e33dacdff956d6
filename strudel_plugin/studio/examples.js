// Patterns to start from. Each plays whichever loop is in view, and needs no sample from the web.

/** @type {Record<string, (loop: string) => string>} */
export const EXAMPLES = {
  Retune: (loop) => `// The notes change the pitch, and the words go on.
$: note("c3 e3 g3 <a3 b3>").s("${loop}")
  .lips(sine.range(.3, 1).slow(4))
  .room(.3)`,

  Choir: (loop) => `// A chord is several voices.
$: note("<[c3,g3,e4] [a2,e3,c4] [f2,c3,a3] [g2,d3,b3]>").s("${loop}")
  .vib(5).vibmod(.15)
  .gain(.6).room(.6)`,

  Sing: (loop) => `// Each note takes the next syllable, and holds its vowel.
$: note("<d4 b3 g3 d3 [e3 f#3 g3] [e3@2 g3] d3@2>*2").s("${loop}")
  .sing(4).glide(.04).room(.3)`,

  Whisper: (loop) => `// Every other cycle has breath in place of a tone.
$: s("${loop}").voiceness("<1 0>").room(.4)`,

  Stutter: (loop) => `// The numbers are those above the lanes.
$: s("${loop}").syllable("0 0 [1 1] 2 ~ 0 3 [2 1]")
  .note("<c3 eb3 g3 bb2>").delay(.25)`,

  Giant: (loop) => `// A longer throat, a lower voice, and a tongue that wanders.
$: s("${loop}").semitones(-7).formant(.2)
  .tongue(sine.slow(3), .5).room(.5)`,

  Wah: (loop) => `// The voice's tongue opens a synth's filter.
$: s("${loop}")
$: note("<c2 f2>*16").s("sawtooth").gain(.35)
  .lpf(mouth("${loop}", "tongue").range(200, 2400)).lpq(8)`,

  Vocoder: (loop) => `// The loop's mouth, with a synth in place of its throat.
$: note("<[c3,eb3,g3] [ab2,c3,f3]>").s("sawtooth")
  .vocode("${loop}").room(.3)`,

  Harmonise: () => `// Put on headphones, press Live, and sing.
$: note("<[c3,g3,e4] [a2,e3,c4]>").s("live")
  .gain(.6).room(.4)`,
};
