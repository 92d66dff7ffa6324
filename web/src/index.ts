export type { Result } from "./convert.js";
export { type Kind, TaesError } from "./error.js";
export type { Data } from "./source.js";
export { needs, type Needs, open, seal } from "./sealed.js";
export type { OpenOptions, SealOptions } from "./options.js";
export { classicKey, taesDecrypt, taesEncrypt, type TaesOptions } from "./t-aes.js";
