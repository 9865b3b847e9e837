import { plain } from "../text";

interface File {
  path: string;
  renamedFrom?: string | null;
}

/** A renamed file is listed under its old name too, as deleted. People are shown one file. */
export function withoutOldNames<T extends File>(files: T[]): T[] {
  const oldNames = new Set(files.map((file) => file.renamedFrom));
  return files.filter((file) => !oldNames.has(file.path));
}

export function renameOf({ renamedFrom }: File): string | undefined {
  return renamedFrom ? `renamed from ${plain(renamedFrom, 500)}` : undefined;
}
