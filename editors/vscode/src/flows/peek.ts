// VS Code diffs a file for its gutter itself, and can draw an added or deleted block some lines from its hunk.
import type { PlacedHunk } from "../protocol";

/** A change in the gutter's peek. A side with no lines ends at 0, and starts at the line above. */
export interface PeekedChange {
  originalStartLineNumber: number;
  originalEndLineNumber: number;
  modifiedStartLineNumber: number;
  modifiedEndLineNumber: number;
}

/** A hunk or a change. Wherever a block is drawn, it keeps its `growth` and the `shift` of the lines above. */
interface Block {
  line: number;
  lines: number;
  growth: number;
  shift: number;
}

/** The hunks that the peek shows as the change at `index`. Both lists are top first. */
export function peekedHunks(hunks: PlacedHunk[], changes: PeekedChange[], index: number): PlacedHunk[] {
  const peeked = withShifts(changes.map(blockOf))[index];
  if (!peeked) return [];
  const blocks = withShifts(
    hunks.map((hunk) => ({ ...hunk, growth: hunk.lines - hunk.otherLines.length - hunk.oldLines.length })),
  );
  const touched = blocks.filter(
    ({ line, lines }) => line <= peeked.line + peeked.lines && peeked.line <= line + lines,
  );
  const [twin] = (touched.length ? touched : blocks)
    .filter(({ growth, shift }) => growth && growth === peeked.growth && shift === peeked.shift)
    .sort((one, other) => Math.abs(one.line - peeked.line) - Math.abs(other.line - peeked.line));
  return twin && twin.lines - twin.otherLines.length === peeked.lines ? [twin] : touched;
}

function blockOf(change: PeekedChange): Omit<Block, "shift"> {
  const size = (start: number, end: number) => (end ? end - start + 1 : 0);
  const lines = size(change.modifiedStartLineNumber, change.modifiedEndLineNumber);
  return {
    line: change.modifiedStartLineNumber + (lines ? 0 : 1),
    lines,
    growth: lines - size(change.originalStartLineNumber, change.originalEndLineNumber),
  };
}

function withShifts<T extends Omit<Block, "shift">>(blocks: T[]): (T & Block)[] {
  let total = 0;
  return blocks.map((block) => ({ ...block, shift: (total += block.growth) - block.growth }));
}
