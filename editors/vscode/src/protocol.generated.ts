// Written by `python scripts/generate_types.py`. Do not edit. Lines, turns and hunks count from 1.

export interface Action {
  action: number;
  tool: string;
  paths: string[];
  open: boolean;
  files: FileChange[];
  command: string | null;
  failed: boolean;
}

export interface BaseText {
  text: string | null;
  turn: number | null;
}

export interface Blame {
  lines: BlamedLine[];
  /** Each turn that `lines` names, without its files. */
  turns: Turn[];
}

export interface BlamedLine {
  line: number;
  turn: number | null;
  uncertain: boolean;
}

/** A warning, with a `code` for programs. */
export interface Caution {
  code: string;
  text: string;
  paths: string[];
}

export interface Checked {
  ok: boolean;
  problems: string[];
  /** Those that the problems affect. */
  checkpoints: string[];
}

export interface Checkpoint {
  name: string;
  createdAt: string;
}

export interface Choice {
  /** The answer to send. */
  value: string | boolean;
  /** A word or two, for a button. */
  label: string;
  /** What it will really do here. */
  effect: string;
}

export interface Comment {
  id: number;
  path: string;
  line: number;
  lines: number;
  text: string;
  /** The lines that it is about. */
  code: string[];
  /** They have since been rewritten or removed, and `code` is as they were. */
  outdated: boolean;
}

export interface Comments {
  comments: Comment[];
  markdown: string;
}

export interface Conflict {
  path: string;
  reason: string;
  /** First and last line of each conflict in the present text. */
  lines: [number, number][];
  whitespaceOnly: boolean;
  unsaved: boolean;
  uncertain: boolean;
  /** Of the first 20 conflicts. For a file that would be deleted, the lines edited since. */
  sides: Sides[];
  /** The lines that the choice `words` would write, where it is offered. */
  wordMerge: string[];
}

export interface Copied {
  checkpoint: string;
  folder: string;
  files: number;
  skipped: Skipped[];
}

export interface Diff {
  files: FileDiff[];
  skipped: Skipped[];
  /** If asked for. A renamed file counts once, under its new name, and a binary one has no lines. */
  stat?: LineCounts[] | null;
}

export interface DirtyBuffer {
  uri: string;
  text: string;
}

export interface Failure {
  session: string;
  event: string;
  message: string;
  at: string;
}

export interface FileAt {
  path: string;
  checkpoint: string;
  /** It is a symbolic link, and its bytes are the target. */
  link: boolean;
  size: number;
  /** As an editor would show it; None if it is binary. */
  text: string | null;
  /** The exact bytes, unless they are `text` in UTF-8. */
  base64?: string | null;
}

export interface FileBlame {
  lines: BlamedLine[];
  /** Each turn that `lines` names, without its files. */
  turns: Turn[];
  workspace: string | null;
}

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted";
  uncertain: boolean;
  /** The old name of an added file, which is listed too, as deleted. */
  renamedFrom?: string | null;
  /** How much of a turn's change to it has been taken back since. */
  takenBack?: "all" | "part" | null;
}

export interface FileDiff {
  path: string;
  change: "added" | "modified" | "deleted";
  binary: boolean;
  /** The new side is a buffer's text. */
  unsaved: boolean;
  oldMode: string | null;
  /** Type and permissions in octal, such as `100644` or `120777`; None where the file is absent. */
  newMode: string | null;
  oldText: string | null;
  /** None where the file is absent or binary. */
  newText: string | null;
  hunks: Hunk[];
  /** The old name of an added file. The old side is then that file's, which is listed too, as deleted. */
  renamedFrom?: string | null;
  /** What changed that the two texts do not show: "mode 100644 → 100755, line ends LF → CRLF". */
  note?: string | null;
  /** How much of this change has been taken back since. */
  takenBack?: "all" | "part" | null;
  /** Where that is `part`: `new_text` without what was taken back. */
  standingText?: string | null;
}

export interface FileHunks {
  /** The active turns whose changes to the file stand, newest first, without their files. */
  turns: Turn[];
  hunks: PlacedHunk[];
  /** The next redo, if it would change this file. */
  redo: PastRestore | null;
  workspace: string | null;
}

export interface FileLog {
  path: string;
  versions: Version[];
}

export interface FileReview {
  files: ReviewFile[];
  comments: Comment[];
  /** Those that the hunks name, without their files. */
  turns: Turn[];
  /** The setting `review` is off, so no file is listed. */
  hidden: boolean;
  workspace: string | null;
}

export interface ForkOffer {
  /** A question for the person. */
  text: string;
  /** What `fork` takes, on a yes. */
  checkpoint: string;
}

export interface Forked {
  /** The command that starts the agent in the copy of its conversation. */
  resume: string;
  resumeLabel: string;
  cautions: Caution[];
}

export interface Found {
  matches: Match[];
  turns: TurnMatch[];
  /** How many of either kind `limit` left out. */
  more: number;
  /** Files with a version that is too large to search. */
  skipped: Skipped[];
}

export interface Handoff {
  session: string;
  updatedAt: string;
  ageSeconds: number;
  stale: boolean;
  /** The session's last turn had no proper end. */
  died: boolean;
  task: string;
  step: string;
  stepTitle: string;
  workItem: string;
  notes: string;
  lastPrompt: string;
  modifiedFiles: string[];
  lastCommit: string;
  branch: string;
}

export interface History {
  turns: Turn[];
  checkpoints: Checkpoint[];
  restores: PastRestore[];
  /** How many older turns `limit` left out. */
  earlier: number;
}

/** One run of changed lines, without context or line ends. An empty side lies before its start. */
export interface Hunk {
  hunk: number;
  oldStart: number;
  oldLines: string[];
  newStart: number;
  newLines: string[];
  oldWords: Words[];
  newWords: Words[];
  /** `all`, once a restore has taken it back. */
  takenBack?: "all" | "part" | null;
}

export interface Kept {
  outcome: "kept" | "unkept" | "nothing" | "stale";
  ids: string[];
  paths: string[];
  summary: string;
  /** With the outcome `stale`, the hunks as they are now. */
  review?: Review | null;
}

export interface KeptHistory {
  id: string;
  /** None if the store cannot be read. */
  root: string | null;
  /** The root is still the folder that this history belongs to. */
  exists: boolean;
  lastUsedAt: string | null;
  bytes: number;
  store: string;
  /** The names that were saved. */
  checkpoints: string[];
}

export interface KeptNote {
  path: string;
  /** Such as "your edits and turn 4's changes stay". */
  text: string;
}

export interface LineCounts {
  path: string;
  addedLines: number;
  removedLines: number;
}

/** One life of a line. */
export interface Match {
  path: string;
  text: string;
  added: number | null;
  /** Turns. None where it was no turn's doing. */
  removed: number | null;
  /** One that holds the line, at `line` of `path`. */
  checkpoint: string;
  line: number;
  /** None if it was there when Hutch first saw the file. */
  addedBy: "agent" | "person" | "git" | "restore" | null;
  removedBy: "agent" | "person" | "git" | "restore" | null;
  /** It is still there. */
  present: boolean;
  /** All that in words: "added by turn 3, removed by you". */
  story: string;
}

export interface PastRestore {
  checkpoint: string;
  operation: string;
  target: string;
  session: string | null;
  createdAt: string;
  redoable: boolean;
  /** What it did, on one line: "Revert hunk 2 of cart.py from turn 4". */
  title: string;
}

export interface PathChoice {
  path: string;
  choice: string;
}

/** A turn's hunk where it stands in the present text. With no lines, it lies before `line`. */
export interface PlacedHunk {
  turn: number;
  hunk: number;
  line: number;
  lines: number;
  oldLines: string[];
  words: Words[];
  /** Those among its lines that someone else has written since. */
  otherLines: number[];
}

export interface Problem {
  kind: string;
  message: string;
  hint: string;
}

export interface Pruned {
  dryRun: boolean;
  turns: number[];
  restores: string[];
  freedBytes: number;
  stores: StoreInfo[];
  totalBytes: number;
  /** The store is over `max_store_size`, and would be without its history too. */
  overBudget: boolean;
}

/** To answer, plan again with `option` set to a choice's value, or `option[path]` if it has a path. */
export interface Question {
  option: string;
  path: string | null;
  text: string;
  choices: Choice[];
  /** What the options have already said. */
  answer: string | boolean | null;
  /** Nothing can be written until it is answered. If it is not so, the first choice is the default. */
  blocks: boolean;
}

/** The answer to an event. `turn` is None if the event belonged to no turn, or checkpoints are off. */
export interface Recorded {
  turn: number | null;
  action: number | null;
  /** Paths that this checkpoint could not capture. */
  skipped: Skipped[];
}

export interface Restored {
  outcome: "applied" | "planned" | "conflict" | "nothing" | "stale";
  operation: string;
  target: string;
  /** The state just before this restore; only once applied. */
  checkpoint: string | null;
  session: string | null;
  scope: "code" | "conversation" | "both";
  /** The turns taken back or brought back, wholly or in part. */
  turns: number[];
  /** What the restore does to each file (on a conflict, would do to the others). */
  files: FileChange[];
  /** Those of `files` in which someone else's edits stay. */
  kept: string[];
  uncertain: FileChange[];
  /** With the outcome `conflict`, what stopped it; otherwise what was settled as asked. */
  conflicts: Conflict[];
  skipped: Skipped[];
  warnings: string[];
  conversation: unknown[] | null;
  resume: string | null;
  /** What running `resume` does, in words. Before a session's first turn it starts a new conversation. */
  resumeLabel?: string | null;
  /** In place of `resume`, where the fork is only offered. */
  forkOffer?: ForkOffer | null;
  /** From the present to the result, if asked for. */
  diffs: FileDiff[] | null;
  /** What it would do, on one line: "Revert hunk 2 of cart.py from turn 4, 'Add coupons'". */
  title: string;
  /** The same for the outcome: "Reverted hunk 2 of …", or "Nothing to undo". */
  summary: string;
  questions: Question[];
  /** `warnings`, with their codes. */
  cautions: Caution[];
  /** The later turns of other sessions, which a rewind leaves. */
  laterTurns: number[];
  /** Given as `expect`, it lets through this very plan and no other. */
  planId: string;
  /** Whose edits stay in each of `kept`. */
  keptNotes: KeptNote[];
  /** The same for all of them together. */
  keptSummary: string;
  /** Those of `files` that get conflict markers. */
  marked: string[];
  /** Of a dry run: why the restore itself would be refused just now, whatever the answers. */
  refusal?: string | null;
  /** The hunks as they are now, if a reject named one that has changed. The outcome is then `stale`. */
  review?: Review | null;
}

export interface Review {
  files: ReviewFile[];
  comments: Comment[];
  /** Those that the hunks name, without their files. */
  turns: Turn[];
  /** The setting `review` is off, so no file is listed. */
  hidden: boolean;
}

export interface ReviewFile {
  path: string;
  change: "added" | "modified" | "deleted";
  hunks: ReviewHunk[];
  binary: boolean;
  /** The lines are those of an editor's unsaved buffer. */
  unsaved: boolean;
  renamedFrom?: string | null;
  /** If asked for: the present text without the hunks. */
  keptText?: string | null;
  text?: string | null;
}

/** From the text last kept to the text now. With no new lines, it lies before `line`. */
export interface ReviewHunk {
  /** The same while the hunk's text is, wherever it moves. */
  id: string;
  turns: number[];
  line: number;
  oldLines: string[];
  newLines: string[];
  /** Where it lies in the kept text. */
  oldLine: number;
  oldWords: Words[];
  newWords: Words[];
  /** It may not be the agent's. */
  uncertain: boolean;
  kind: "lines" | "whole" | "mode" | "rename";
  /** What changed, where the lines cannot show it. */
  note: string;
}

export interface RootStatus {
  root: string;
  /** The store's folder; None before the first checkpoint. */
  store: string | null;
  enabled: boolean;
  storeBytes: number;
  capturedFiles: number;
  /** The newest active turn. */
  turn: number | null;
  openTurns: number[];
  /** The redo stack, next first. */
  redo: PastRestore[];
  pendingRestore: string | null;
  /** Since the last checkpoint. */
  changes: FileChange[];
  unsaved: string[];
  unprotected: Skipped[];
  guardedFiles: number;
  /** Of ignored data, which `captured_files` does not count. */
  guardedBytes: number;
  /** Ignored data that is past the budget or cannot be read. It is in `unprotected` too. */
  unguarded: Skipped[];
  /** Patterns of the `include` setting that can never match, each as a `path`. */
  deadIncludes: Skipped[];
  /** Checkpoints that failed in the last day. */
  failures: Failure[];
  /** About where the history is kept. */
  warnings: string[];
  /** How much of the code of `turn` has been. */
  takenBack?: "all" | "part" | null;
  workspace: string;
  /** How many waited for review at the last checkpoint. */
  pendingHunks: number;
}

export interface Session {
  session: string;
  agent: string | null;
  live: boolean;
  turns: number;
  openTurn: number | null;
  lastSeenAt: string;
  continues: string | null;
}

export interface Sessions {
  sessions: Session[];
}

/** One conflict in a text. */
export interface Sides {
  line: number;
  now: string[];
  /** What overwriting puts in the place of `now`. */
  restored: string[];
}

export interface Skipped {
  path: string;
  reason: string;
}

export interface State {
  workspaces: (RootStatus | UnreadableRoot)[];
}

export interface Status {
  root: string;
  /** The store's folder; None before the first checkpoint. */
  store: string | null;
  enabled: boolean;
  storeBytes: number;
  capturedFiles: number;
  /** The newest active turn. */
  turn: number | null;
  openTurns: number[];
  /** The redo stack, next first. */
  redo: PastRestore[];
  pendingRestore: string | null;
  /** Since the last checkpoint. */
  changes: FileChange[];
  unsaved: string[];
  unprotected: Skipped[];
  guardedFiles: number;
  /** Of ignored data, which `captured_files` does not count. */
  guardedBytes: number;
  /** Ignored data that is past the budget or cannot be read. It is in `unprotected` too. */
  unguarded: Skipped[];
  /** Patterns of the `include` setting that can never match, each as a `path`. */
  deadIncludes: Skipped[];
  /** Checkpoints that failed in the last day. */
  failures: Failure[];
  /** About where the history is kept. */
  warnings: string[];
  /** How much of the code of `turn` has been. */
  takenBack?: "all" | "part" | null;
}

export interface StoreInfo {
  root: string | null;
  store: string;
  bytes: number;
  /** Its workspace is gone. */
  orphaned: boolean;
  removed: boolean;
}

export interface Turn {
  turn: number;
  session: string;
  agent: string | null;
  prompt: string;
  state: "open" | "done" | "interrupted";
  active: boolean;
  startedAt: string;
  finishedAt: string | null;
  touchedVia: "structured" | "shell-diff";
  files: FileChange[];
  /** The session's newest active turn when this one began. */
  parent: number | null;
  /** Why the turn cannot be rewound, if one of its checkpoints failed. */
  failure: string | null;
  /** Given by `show` only. */
  actions: Action[] | null;
  /** What a rewind would have to leave out. Given by `show` only. */
  skipped: Skipped[] | null;
  /** The ignored data that it changed. Given by `show` only. */
  data: FileChange[] | null;
  addedLines: number | null;
  /** Line counts are given by `show`, and by `list` with `stats`. */
  removedLines: number | null;
  /** The agent's last message. */
  reply: string | null;
  /** Git's HEAD has its changes. Given by `list` and `show`. */
  committed: boolean;
  /** The workspace whose turn it is. Given by `list` with `everywhere` only. */
  root?: string | null;
  /** How much of its code has been. A turn whose conversation stands is still `active`. */
  takenBack?: "all" | "part" | null;
  /** How many files it touched, where `list` left them out for being more than `max_files`. */
  fileCount?: number | null;
}

export interface TurnMatch {
  turn: number;
  field: "prompt" | "command" | "reply";
  /** The line that matches. */
  text: string;
  /** The one that ran the command. */
  action: number | null;
}

/** The fields of its status are empty. */
export interface UnreadableRoot {
  root: string;
  /** The store's folder; None before the first checkpoint. */
  store: string | null;
  enabled: boolean;
  storeBytes: number;
  capturedFiles: number;
  /** The newest active turn. */
  turn: number | null;
  openTurns: number[];
  /** The redo stack, next first. */
  redo: PastRestore[];
  pendingRestore: string | null;
  /** Since the last checkpoint. */
  changes: FileChange[];
  unsaved: string[];
  unprotected: Skipped[];
  guardedFiles: number;
  /** Of ignored data, which `captured_files` does not count. */
  guardedBytes: number;
  /** Ignored data that is past the budget or cannot be read. It is in `unprotected` too. */
  unguarded: Skipped[];
  /** Patterns of the `include` setting that can never match, each as a `path`. */
  deadIncludes: Skipped[];
  /** Checkpoints that failed in the last day. */
  failures: Failure[];
  /** About where the history is kept. */
  warnings: string[];
  /** How much of the code of `turn` has been. */
  takenBack?: "all" | "part" | null;
  workspace: string;
  /** How many waited for review at the last checkpoint. */
  pendingHunks: number;
  error: Problem;
}

export interface Version {
  /** `restore` with this and the path brings the version back. */
  checkpoint: string;
  change: "added" | "modified" | "deleted";
  /** `first` is the file as Hutch first saw it. */
  author: "first" | "person" | "agent" | "uncertain" | "git" | "restore";
  turn: number | null;
  at: string;
  size: number | null;
  unsaved: boolean;
  /** The name that the file had until this version. */
  renamedFrom?: string | null;
}

/** A changed run of characters: `line` of the file, code points `start` (from 0) up to `end`. */
export interface Words {
  line: number;
  start: number;
  end: number;
}

export interface Workspaces {
  /** The most recently used first. */
  workspaces: KeptHistory[];
}

export interface InitParams {
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface SaveParams {
  name: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ForgetParams {
  name: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ListParams {
  all?: boolean;
  session?: string;
  limit?: number;
  stats?: boolean;
  paths?: string[];
  path?: string;
  since?: string;
  everywhere?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ShowParams {
  turn?: number | string;
  scan?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface SessionsParams {
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface StatusParams {
  scan?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface DiffParams {
  turn?: number | string;
  to?: string;
  paths?: string[];
  path?: string;
  stat?: boolean;
  show?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface BlameParams {
  path: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface LogParams {
  path: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ExportParams {
  session: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface CatParams {
  checkpoint: number | string;
  path: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface CopyParams {
  checkpoint: number | string;
  folder: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface GrepParams {
  pattern: string;
  paths?: string[];
  path?: string;
  ignoreCase?: boolean;
  fixed?: boolean;
  limit?: number;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface RewindParams {
  turn: number | string;
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface UndoParams {
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface RevertParams {
  turn: number | string;
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ReapplyParams {
  turn: number | string;
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface RestoreParams {
  checkpoint: number | string;
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface RedoParams {
  restore?: string;
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface RecoverParams {
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ReviewParams {
  paths?: string[];
  path?: string;
  texts?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface KeepParams {
  ids?: string[];
  paths?: string[];
  path?: string;
  turn?: number | string;
  all?: boolean;
  undo?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface RejectParams {
  ids?: string[];
  turn?: number | string;
  all?: boolean;
  dryRun?: boolean;
  scope?: string;
  paths?: string[];
  path?: string;
  exclude?: string[];
  hunks?: number[];
  hunk?: number;
  onConflict?: string;
  resolutions?: Record<string, string> | PathChoice[];
  uncertain?: string;
  session?: string;
  conversation?: unknown[];
  diffs?: boolean;
  expect?: string;
  data?: string;
  allSessions?: boolean;
  past?: string;
  force?: boolean;
  offerFork?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface CommentAddParams {
  path: string;
  line: number;
  text: string;
  lines?: number;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface CommentListParams {
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface CommentRemoveParams {
  ids?: number[];
  all?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface HandoffParams {
  session?: string;
  action?: string;
  file?: string;
  task?: string;
  step?: string;
  stepTitle?: string;
  workItem?: string;
  notes?: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface PruneParams {
  dryRun?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface WorkspacesParams {
  attach?: string;
  remove?: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface CheckParams {
  full?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface ForkParams {
  checkpoint: number | string;
  workspace?: string;
  buffers?: DirtyBuffer[];
  confirm?: boolean;
}

export interface StateRequest {
  workspace?: string;
}

export interface HunksRequest {
  uri: string;
  turn?: number | string;
  all?: boolean;
  text?: string;
}

export interface BaseTextRequest {
  uri: string;
  turn?: number | string;
  text?: string;
}

export interface BlameRequest {
  uri: string;
  text?: string;
}

export interface ReviewRequest {
  uri: string;
  text?: string;
}

export interface TurnBeginRequest {
  session: string;
  prompt?: string;
  agent?: string;
  conversation?: unknown[];
  reportsActions?: boolean;
  editsBuffers?: boolean;
  id?: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
}

export interface TurnEndRequest {
  session: string;
  conversation?: unknown[];
  interrupted?: boolean;
  id?: string;
  reply?: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
}

export interface ActionBeginRequest {
  session: string;
  tool: string;
  id?: string;
  paths?: string[];
  path?: string;
  messageCount?: number;
  command?: string;
  mayBeDenied?: boolean;
  workspace?: string;
  buffers?: DirtyBuffer[];
}

export interface ActionEndRequest {
  session: string;
  id?: string;
  failed?: boolean;
  durationMs?: number;
  workspace?: string;
  buffers?: DirtyBuffer[];
}

export interface SessionEndRequest {
  session: string;
  workspace?: string;
  buffers?: DirtyBuffer[];
}

/** The params and the result of each. */
export interface Commands {
  /** Make the store and take the first checkpoint. */
  "hutch.init": [InitParams, Status];
  /** Take a checkpoint and give it a name. */
  "hutch.save": [SaveParams, Checkpoint];
  /** Remove a saved name. */
  "hutch.forget": [ForgetParams, Checkpoint];
  /** The newest `limit` turns, oldest first. Never waits. */
  "hutch.list": [ListParams, History];
  /** One turn, by default the newest, with its actions. */
  "hutch.show": [ShowParams, Turn];
  /** Every session that has been heard from. Never waits. */
  "hutch.sessions": [SessionsParams, Sessions];
  /** The present, and what is not protected. */
  "hutch.status": [StatusParams, Status];
  /** What turn `7` (by default the newest), turns `2..8`, action `7.2` or restore `r3` did. */
  "hutch.diff": [DiffParams, Diff];
  /** The turn behind each line of a file. */
  "hutch.blame": [BlameParams, Blame];
  /** Every recorded version of a file, oldest first. Never waits. */
  "hutch.log": [LogParams, FileLog];
  /** The session's active turns, as the lines of a `checkpoints.jsonl`. */
  "hutch.export": [ExportParams, Record<string, unknown>[]];
  /** A file as it was on disk at a checkpoint. */
  "hutch.cat": [CatParams, FileAt];
  /** Write the whole state at a checkpoint to a new or empty folder. */
  "hutch.copy": [CopyParams, Copied];
  /** The lines that match in any version of any file, and in prompts, commands and replies. */
  "hutch.grep": [GrepParams, Found];
  /** Back to just before turn `7` or action `"7.2"`. */
  "hutch.rewind": [RewindParams, Restored];
  /** Take back the newest turn. */
  "hutch.undo": [UndoParams, Restored];
  /** Take back turn `7`, action `"7.2"` or restore `"r3"` alone. */
  "hutch.revert": [RevertParams, Restored];
  /** Merge the changes of turn `7` or action `"7.2"` into the present again. */
  "hutch.reapply": [ReapplyParams, Restored];
  /** Exactly as at `7`, `"7.2"`, `"7.end"`, `"r3"`, a saved name, or an id from `log`. */
  "hutch.restore": [RestoreParams, Restored];
  /** Reverse restore `"r3"`, or else the newest that has not been redone. None is reversed twice. */
  "hutch.redo": [RedoParams, Restored];
  /** Finish a restore that was interrupted. */
  "hutch.recover": [RecoverParams, Restored];
  /** The agents' changes that still stand and are not kept. `texts` adds both sides of each file. */
  "hutch.review": [ReviewParams, Review];
  /** Mark hunks as seen and wanted, or with `undo` take the last keep back. It writes no file. */
  "hutch.keep": [KeepParams, Kept];
  /** Take hunks back. It is a restore that stops no turn. */
  "hutch.reject": [RejectParams, Restored];
  /** Leave a remark on some lines, which reaches the agent with the next prompt. */
  "hutch.commentAdd": [CommentAddParams, Comment];
  /** The comments that have not reached an agent yet. */
  "hutch.commentList": [CommentListParams, Comments];
  /** Remove comments, and return them. */
  "hutch.commentRemove": [CommentRemoveParams, Comments];
  /** What a session has left for the next one. */
  "hutch.handoff": [HandoffParams, Handoff | Record<string, unknown> | null];
  /** Drop the history that the retention settings no longer keep. */
  "hutch.prune": [PruneParams, Pruned];
  /** Every history of this user's, whichever workspace is asked. */
  "hutch.workspaces": [WorkspacesParams, Workspaces];
  /** Look for damage in the store. */
  "hutch.check": [CheckParams, Checked];
  /** Copy an agent's conversation up to `7` (just before that turn's prompt) or `7.end`. */
  "hutch.fork": [ForkParams, Forked];
}

/** The params and the result of each. */
export interface Requests {
  /** The status of every root, or of the one asked for. Nothing is scanned. */
  "hutch/state": [StateRequest, State];
  /** Where the hunks of `turn` stand now; or of the file's five newest turns, or `all` of them. */
  "hutch/hunks": [HunksRequest, FileHunks];
  /** The present text without the hunks of `turn`, by default the file's newest. */
  "hutch/baseText": [BaseTextRequest, BaseText];
  /** The turn behind each line of a file. */
  "hutch/blame": [BlameRequest, FileBlame];
  /** A file's pending hunks and comments, in its present text. */
  "hutch/review": [ReviewRequest, FileReview];
  /** The agent begins to work on a prompt. */
  "hutch/turnBegin": [TurnBeginRequest, Recorded];
  /** The agent has finished its turn, and `reply` is its last message. */
  "hutch/turnEnd": [TurnEndRequest, Recorded];
  /** The agent is about to run a tool. */
  "hutch/actionBegin": [ActionBeginRequest, Recorded];
  /** A tool has finished. This ends the newest open action that fits all that is given. */
  "hutch/actionEnd": [ActionEndRequest, Recorded];
  /** The agent has gone. Its open turn counts as interrupted. */
  "hutch/sessionEnd": [SessionEndRequest, Recorded];
}

export type RestoreCommand =
  | "hutch.rewind"
  | "hutch.undo"
  | "hutch.revert"
  | "hutch.reapply"
  | "hutch.restore"
  | "hutch.redo"
  | "hutch.reject";
