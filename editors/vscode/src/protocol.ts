// The parts of docs/protocol.md that the extension uses. Lines, turns, actions and hunks count from 1.

export type Change = "added" | "modified" | "deleted";
export type Scope = "code" | "conversation" | "both";
export type Resolution = "skip" | "markers" | "overwrite";

export interface FileChange {
  path: string;
  change: Change;
  uncertain: boolean;
}

export interface Skipped {
  path: string;
  reason: string;
}

export interface Action {
  action: number;
  tool: string;
  open: boolean;
  files: FileChange[];
}

export interface Turn {
  turn: number;
  session: string;
  agent: string | null;
  prompt: string;
  state: "open" | "done" | "interrupted";
  active: boolean;
  startedAt: string;
  files: FileChange[];
  failure: string | null;
  actions: Action[] | null;
  addedLines: number | null;
  removedLines: number | null;
}

export interface Checkpoint {
  name: string;
  createdAt: string;
}

export interface PastRestore {
  checkpoint: string;
  operation: string;
  target: string;
  createdAt: string;
}

export interface History {
  turns: Turn[];
  checkpoints: Checkpoint[];
  restores: PastRestore[];
  earlier: number;
}

export interface Status {
  workspace: string;
  store: string | null;
  enabled: boolean;
  turn: number | null;
  openTurns: number[];
  redo: PastRestore[];
  pendingRestore: string | null;
  failures: { message: string; at: string }[];
  /** Why the root cannot be read. The other fields are then empty. */
  error?: { message: string; hint: string };
}

/** `start` and `end` count code points from 0. */
export interface Words {
  line: number;
  start: number;
  end: number;
}

export interface Hunk {
  oldStart: number;
  oldLines: string[];
  newStart: number;
  newLines: string[];
  oldWords: Words[];
  newWords: Words[];
}

export interface FileDiff {
  path: string;
  change: Change;
  binary: boolean;
  unsaved: boolean;
  oldMode: string | null;
  newMode: string | null;
  oldText: string | null;
  newText: string | null;
  hunks: Hunk[];
}

export interface Diff {
  files: FileDiff[];
  skipped: Skipped[];
}

/** With no `lines`, the hunk lies before `line`. */
export interface PlacedHunk {
  turn: number;
  hunk: number;
  line: number;
  lines: number;
  oldLines: string[];
  words: Words[];
}

export interface Annotations {
  workspace: string;
  turns: Turn[];
  hunks: PlacedHunk[];
}

export interface Blame {
  lines: { line: number; turn: number | null; uncertain: boolean }[];
  turns: Turn[];
}

export interface Conflict {
  path: string;
  reason: string;

  whitespaceOnly: boolean;
  uncertain: boolean;
}

export interface Restored {
  outcome: "applied" | "planned" | "conflict" | "nothing";
  operation: string;
  target: string;
  checkpoint: string | null;
  session: string | null;
  scope: Scope;
  turns: number[];
  files: FileChange[];
  kept: string[];
  uncertain: FileChange[];
  conflicts: Conflict[];
  skipped: Skipped[];
  warnings: string[];
  conversation: unknown[] | null;
  resume: string | null;
  diffs: FileDiff[] | null;
}

export interface Recorded {
  turn: number | null;
  action: number | null;
  skipped: Skipped[];
}

export type RestoreCommand = "hutch.rewind" | "hutch.undo" | "hutch.revert" | "hutch.restore" | "hutch.redo";

export interface RestoreOptions {
  workspace: string;
  turn?: number | string;
  checkpoint?: string;
  path?: string;
  hunk?: number;
  session?: string;
  scope?: Scope;
  onConflict?: Resolution;
  resolutions?: { path: string; choice: Resolution }[];
  uncertain?: "undo" | "keep";
  dryRun?: boolean;
  diffs?: boolean;
}

export interface DiffOptions {
  workspace: string;
  turn: number | string;
  to?: string;
  path?: string;
}

type InRoot<Options = unknown> = Options & { workspace: string };
type InFile = { uri: string; turn?: number };

/** Each command's options and result. */
export interface Commands extends Record<RestoreCommand, [RestoreOptions, Restored]> {
  "hutch.list": [InRoot<{ all?: boolean; limit?: number; stats?: boolean }>, History];
  "hutch.show": [InRoot<{ turn: number }>, Turn];
  "hutch.diff": [DiffOptions, Diff];
  "hutch.save": [InRoot<{ name: string }>, Checkpoint];
  "hutch.forget": [InRoot<{ name: string }>, Checkpoint];
  "hutch.recover": [InRoot, Restored];
}

/** Each request's params and result. */
export interface Requests {
  "hutch/state": [object, { workspaces: Status[] }];
  "hutch/hunks": [InFile, Annotations];
  "hutch/baseText": [InFile, { text: string | null }];
  "hutch/blame": [InFile, Blame];
  "hutch/turnBegin": [object, Recorded];
  "hutch/turnEnd": [object, Recorded];
  "hutch/sessionEnd": [object, Recorded];
  "hutch/actionBegin": [object, Recorded];
  "hutch/actionEnd": [object, Recorded];
}

export interface BufferUpdate {
  uri: string;
  expected: string | null;
  text: string | null;
  exists: boolean;
}

export type UpdateResult =
  { status: "updated" } | { status: "changed"; text: string | null } | { status: "failed"; reason: string };

/** The argument of `hutch.present`, which lenses and code actions run. */
export type Presented =
  | { command: "hutch.diff"; options: InRoot<{ turn: number; path: string }> }
  | { command: RestoreCommand; options: RestoreOptions };
