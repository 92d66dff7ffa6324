// AES-256-GCM as the host does it. It has the CPU's AES instructions, and WebAssembly has not.

import { type Bytes, join } from "./bytes.js";
import { TaesError } from "./error.js";

export const TAG = 16;

/** Each call has taken its nonce and its input by the time that it returns. Its result is a buffer of its own. */
export interface Gcm {
  /** How many calls are best under way at once. */
  window: number;
  /** The ciphertext, and then the tag. */
  encrypt(nonce: Bytes, plain: Uint8Array): Bytes | Promise<Bytes>;
  /** Nothing, unless the tag is right. */
  decrypt(nonce: Bytes, sealed: Uint8Array): Bytes | undefined | Promise<Bytes | undefined>;
}

/** The host takes a copy of the key at once. */
export async function gcm(key: Bytes): Promise<Gcm> {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: "node:crypto"): NodeCrypto } };
  const node = process?.getBuiltinModule?.("node:crypto");
  return node ? ofNode(node, key) : ofWeb(key);
}

/** WebCrypto. A call spends most of its time on the way to another thread and back, so many run at once. */
async function ofWeb(bytes: Bytes): Promise<Gcm> {
  if (!("subtle" in crypto)) {
    throw new TaesError("other", "Browsers encrypt only for pages from a file or over HTTPS. Load it that way.");
  }
  const { subtle } = crypto;
  const name = "AES-GCM";
  const key = await subtle.importKey("raw", bytes, name, false, ["encrypt", "decrypt"]);
  const unshared = (data: Uint8Array): Bytes => (data.buffer instanceof ArrayBuffer ? (data as Bytes) : join([data]));
  const viewed = (buffer: ArrayBuffer): Bytes => new Uint8Array(buffer);
  return {
    window: 64,
    encrypt: (iv, plain) => subtle.encrypt({ name, iv }, key, unshared(plain)).then(viewed),
    decrypt: (iv, sealed) => subtle.decrypt({ name, iv }, key, unshared(sealed)).then(viewed, () => undefined),
  };
}

interface NodeCipher {
  update(data: Uint8Array): Bytes;
  final(): unknown;
  getAuthTag(): Bytes;
  setAuthTag(tag: Uint8Array): unknown;
}

interface NodeCrypto {
  createSecretKey(key: Bytes): unknown;
  createCipheriv(name: string, key: unknown, nonce: Bytes): NodeCipher;
  createDecipheriv(name: string, key: unknown, nonce: Bytes, options: { authTagLength: number }): NodeCipher;
}

/** Node has WebCrypto too, but that takes twice as long over a chunk. */
function ofNode(node: NodeCrypto, bytes: Bytes): Gcm {
  const [name, key] = ["aes-256-gcm", node.createSecretKey(bytes)];
  return {
    window: 0,
    encrypt(nonce, plain): Bytes {
      const cipher = node.createCipheriv(name, key, nonce);
      const body = cipher.update(plain);
      cipher.final();
      return join([body, cipher.getAuthTag()]);
    },
    decrypt(nonce, sealed): Bytes | undefined {
      const cipher = node.createDecipheriv(name, key, nonce, { authTagLength: TAG });
      try {
        cipher.setAuthTag(sealed.subarray(-TAG));
        const plain = cipher.update(sealed.subarray(0, -TAG));
        cipher.final();
        return plain;
      } catch {
        return undefined;
      }
    },
  };
}
