// The part of MessagePack that the protocol uses: no extension types, and strings as map keys.

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * Typed arrays and ArrayBuffers become binary. Fields that are undefined are left out.
 * @param {unknown} message
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function encode(message) {
  let bytes = new Uint8Array(1024);
  let view = new DataView(bytes.buffer);
  let length = 0;

  /** Write a tag, and return where the `size` bytes after it go. @type {(tag: number, size?: number) => number} */
  const begin = (tag, size = 0) => {
    if (length + 1 + size > bytes.length) {
      const written = bytes.subarray(0, length);
      bytes = new Uint8Array(2 * length + 1 + size);
      view = new DataView(bytes.buffer);
      bytes.set(written);
    }
    bytes[length] = tag;
    length += 1 + size;
    return length - size;
  };

  /** A tag with a 32-bit count. @type {(tag: number, count: number, payload?: Uint8Array) => void} */
  const counted = (tag, count, payload) => {
    const at = begin(tag, 4 + (payload?.length ?? 0));
    view.setUint32(at, count);
    if (payload) bytes.set(payload, at + 4);
  };

  /** @param {unknown} value */
  const write = (value) => {
    if (value == null) begin(0xc0);
    else if (typeof value === 'boolean') begin(value ? 0xc3 : 0xc2);
    else if (typeof value === 'number') {
      const whole = Number.isSafeInteger(value);
      const at = begin(whole ? 0xd3 : 0xcb, 8);
      if (whole) view.setBigInt64(at, BigInt(value));
      else view.setFloat64(at, value);
    } else if (typeof value === 'string') {
      const text = utf8Encoder.encode(value);
      counted(0xdb, text.length, text);
    } else if (value instanceof ArrayBuffer) write(new Uint8Array(value));
    else if (ArrayBuffer.isView(value)) {
      const { buffer, byteOffset, byteLength } = value;
      counted(0xc6, byteLength, new Uint8Array(buffer, byteOffset, byteLength));
    } else if (Array.isArray(value)) {
      counted(0xdd, value.length);
      for (const item of value) write(item);
    } else {
      const fields = Object.entries(value).filter(([, field]) => field !== undefined);
      counted(0xdf, fields.length);
      fields.forEach((field) => field.forEach(write));
    }
  };

  write(message);
  return bytes.subarray(0, length);
}

/**
 * Binary comes back as a Uint8Array that fills its own ArrayBuffer.
 * @param {ArrayBuffer} buffer
 * @returns {any}
 */
export function decode(buffer) {
  const view = new DataView(buffer);
  let read = 0;

  /** @param {number} size */
  const skip = (size) => (read += size) - size;
  /** Integers of 1, 2, 4 and 8 bytes, in the order of their tags. */
  const unsigned = [
    () => view.getUint8(skip(1)),
    () => view.getUint16(skip(2)),
    () => view.getUint32(skip(4)),
    () => Number(view.getBigUint64(skip(8))),
  ];
  const signed = [
    () => view.getInt8(skip(1)),
    () => view.getInt16(skip(2)),
    () => view.getInt32(skip(4)),
    () => Number(view.getBigInt64(skip(8))),
  ];
  /** @param {number} size */
  const binary = (size) => new Uint8Array(buffer, skip(size), size);
  /** @param {number} size */
  const string = (size) => utf8Decoder.decode(binary(size));
  /** @type {(count: number) => unknown[]} */
  const array = (count) => Array.from({ length: count }, next);
  /** @type {(count: number) => object} */
  const map = (count) => Object.fromEntries(Array.from({ length: count }, () => array(2)));

  function next() {
    const tag = unsigned[0]();
    if (tag < 0x80) return tag;
    if (tag < 0x90) return map(tag - 0x80);
    if (tag < 0xa0) return array(tag - 0x90);
    if (tag < 0xc0) return string(tag - 0xa0);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag >= 0xde) return map(unsigned[tag - 0xdd]());
    if (tag >= 0xdc) return array(unsigned[tag - 0xdb]());
    if (tag >= 0xd9) return string(unsigned[tag - 0xd9]());
    if (tag >= 0xd0 && tag <= 0xd3) return signed[tag - 0xd0]();
    if (tag >= 0xcc && tag <= 0xcf) return unsigned[tag - 0xcc]();
    if (tag >= 0xc4 && tag <= 0xc6) return binary(unsigned[tag - 0xc4]()).slice();
    if (tag === 0xcb) return view.getFloat64(skip(8));
    if (tag === 0xca) return view.getFloat32(skip(4));
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag === 0xc0) return null;
    throw new Error(`unexpected MessagePack tag ${tag}`);
  }

  return next();
}
