import type { Buffers } from "../buffers/buffers";
import type { Roots } from "../roots";
import type { Server } from "../server/server";
import type { InlineDiff } from "../views/inline";
import type { Preview } from "../views/preview";
import type { SideBySide } from "../views/sideBySide";
import type { Timeline } from "../views/timeline";
import type { HistoryPicker } from "./historyPicker";
import type { Restores } from "./restores";

/** The parts of the extension that commands work with. */
export interface Hutch {
  server: Server;
  roots: Roots;
  buffers: Buffers;
  timeline: Timeline;
  inline: InlineDiff;
  preview: Preview;
  sideBySide: SideBySide;
  picker: HistoryPicker;
  restores: Restores;
}

export type Command = (...args: never[]) => unknown;
