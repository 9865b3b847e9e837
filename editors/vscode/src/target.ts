import { HutchError } from "./errors";

/** What a command acts on. A row of the timeline is one; a command asks for whatever is missing. */
export interface Target {
  workspace?: string;
  /** A turn `7`, an action `"7.2"` or a restore `"r3"`. */
  turn?: number | string;
  checkpoint?: string;
  path?: string;
  /** The restore that a Redo button names. */
  restore?: string;
}

/** For a command in a row's menu. While its tree refreshes, VS Code passes an empty argument for the row. */
export function ofRow<Row>(run: (row?: Row) => unknown): (...given: (Row | null | undefined)[]) => unknown {
  return (...given) => {
    const [row] = given;
    if (given.length && !row)
      throw new HutchError("The list was refreshing, so nothing was done.", "Click the row again.");
    return run(row ?? undefined);
  };
}
