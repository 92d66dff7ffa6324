// A new file on the disk. The page asks for a folder, as the dialog for saving would empty a file that it replaces.

import { numbered } from "./names.js";

declare global {
  interface Window {
    showDirectoryPicker?(options: { mode: "readwrite"; startIn: "downloads" }): Promise<FileSystemDirectoryHandle>;
  }
}

export const canSaveToFolder = (): boolean => window.showDirectoryPicker !== undefined;

/** The browser shows its dialog only in direct answer to a click. */
export async function chooseFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  try {
    return await window.showDirectoryPicker?.({ mode: "readwrite", startIn: "downloads" });
  } catch (error) {
    if ((error as Error).name === "AbortError") return undefined;
    throw error;
  }
}

/** An empty file under `wanted`, or under a like name that is free. */
export async function newFile(folder: FileSystemDirectoryHandle, wanted: string): Promise<FileSystemFileHandle> {
  return freeName(folder, wanted)
    .catch((error: Error) => {
      // The browser refuses some characters and extensions.
      if (error.name !== "TypeError") throw error;
      return freeName(folder, `saved_${wanted.replace(/[^\p{L}\p{N}]/gu, "_")}`);
    })
    .then((name) => folder.getFileHandle(name, { create: true }));
}

/** The disk itself is asked about each name, since it may take two spellings for one. */
async function freeName(folder: FileSystemDirectoryHandle, wanted: string): Promise<string> {
  for (let number = 0; ; number++) {
    const name = number ? numbered(wanted, number) : wanted;
    try {
      await folder.getFileHandle(name);
    } catch (error) {
      if ((error as Error).name === "NotFoundError") return name;
      if ((error as Error).name !== "TypeMismatchError") throw error;
    }
  }
}

export async function removeIfEmpty(folder: FileSystemDirectoryHandle, file: FileSystemFileHandle): Promise<void> {
  if ((await file.getFile()).size === 0) await folder.removeEntry(file.name);
}
