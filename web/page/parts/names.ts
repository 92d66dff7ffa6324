// What to call an opened file, so that a double click finds its program.

/** How much of a file's start `withExtension` looks at. */
export const START = 16 << 10;

/** The end of a sealed file's name. Armor is also sent as `.asc` or `.txt`. */
const WRAPPING = /(?<=.)(\.taes|(\.taes( ?\(\d+\))?)?\.(asc|txt))( ?\(\d+\))?$/i;
/** What a browser or a file manager puts before the last extension of a second copy, as in `r.pdf (1).taes`. */
const COPY_MARK = /(?<=.)(\.\d?[a-z][a-z\d]*)((?: ?\(\d+\)| (?:- )?copy(?: \d+)?)+)$/i;
const EXTENSION = /(?<=.)\.\d?[a-z][a-z\d]{0,7}$/i;

/** The name of the file that `sealed` was made from, as far as that shows. */
export function openedName(sealed: string): string {
  const name = sealed.replace(WRAPPING, "");
  return name === sealed ? `opened-${sealed}` : name.replace(COPY_MARK, "$2$1");
}

/** A zip file whose first entry is a part of an Office document, and that has such a `folder`. */
const office = (folder: string): RegExp =>
  new RegExp(`^PK.{28}(?=\\[Content_Types]|_rels/|docProps/|${folder}/).*${folder}/`, "s");

/** The first that fits counts. None is of a kind that would run. */
const TYPES = Object.entries({
  pdf: /^%PDF-/,
  png: /^\x89PNG\r\n/,
  jpg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
  heic: /^\0.{3}ftyphei[cx]/s,
  mov: /^\0.{3}ftypqt/s,
  m4a: /^\0.{3}ftypM4A/s,
  mp4: /^\0.{3}ftyp(iso|mp4)/s,
  mp3: /^ID3.\0/s,
  wav: /^RIFF.{4}WAVE/s,
  rtf: /^{\\rtf/,
  docx: office("word"),
  xlsx: office("xl"),
  pptx: office("ppt"),
  odt: /^PK.{28}mimetypeapplication\/vnd\.oasis\.opendocument\.text/s,
  ods: /^PK.{28}mimetypeapplication\/vnd\.oasis\.opendocument\.spreadsheet/s,
  zip: /^PK\cC\cD/,
  "7z": /^7z\xbc\xaf/,
  gz: /^\p{Cc}\x8b\cH/u,
  tar: /^.{257}ustar[\0 ]/s,
});

/** `name`, with the extension for a file that begins with `start` if it has none. */
export function withExtension(name: string, start: Uint8Array): string {
  if (EXTENSION.test(name)) return name;
  const bytes = String.fromCharCode(...start);
  // As a stream, since `start` may end within a character.
  const isText = !/[\0\ufffd]/.test(new TextDecoder().decode(start, { stream: true }));
  const type = TYPES.find(([, pattern]) => pattern.test(bytes))?.[0] ?? (isText && "txt");
  return type ? `${name}.${type}` : name;
}

/** `r (2).pdf` for `r.pdf`. */
export function numbered(name: string, number: number): string {
  const at = EXTENSION.exec(name)?.index ?? name.length;
  return `${name.slice(0, at)} (${number})${name.slice(at)}`;
}
