// The types of docs/protocol.md. Most are generated; these are the extension's own views of them.

import type {
  DiffParams,
  FileChange,
  FileHunks,
  HunksRequest,
  RedoParams,
  RejectParams,
  Requests as DeclaredRequests,
  RestoreCommand,
  RestoreParams,
  Restored,
  RevertParams,
  RootStatus,
  UnreadableRoot,
} from "./protocol.generated";

export type * from "./protocol.generated";

export type Change = FileChange["change"];
export type Scope = Restored["scope"];
export type Resolution = "skip" | "markers" | "words" | "overwrite";

export type Status = RootStatus & Partial<Pick<UnreadableRoot, "error">>;

type InRoot<Options> = Options & { workspace: string };

/** Its `workspace` is null only when there is no turn or hunk to use it with. */
export type Annotations = InRoot<FileHunks>;

export interface Requests extends DeclaredRequests {
  "hutch/hunks": [HunksRequest, Annotations];
}

export type RestoreOptions = InRoot<
  Omit<Partial<RevertParams & RestoreParams & RedoParams & RejectParams>, "resolutions">
> & {
  resolutions?: { path: string; choice: Resolution }[];
};
export type DiffOptions = InRoot<DiffParams>;

export interface BufferUpdate {
  uri: string;
  expected: string | null;
  text: string | null;
  exists: boolean;
  /** `text` lacks something that the disk has, so a save must still meet the editor's warning. */
  behind?: boolean;
}

export type UpdateResult =
  { status: "updated" } | { status: "changed"; text: string | null } | { status: "failed"; reason: string };

/** A turn changed a file under unsaved text. */
export type UnsavedBehind = InRoot<{ path: string; turn: number; message: string }>;

/** The argument of `hutch.present`, which lenses and code actions run. */
export type Presented =
  | { command: "hutch.diff"; options: InRoot<{ turn: number; path: string }> }
  | { command: "hutch.keep"; options: InRoot<{ ids: string[] }> }
  | { command: RestoreCommand; options: RestoreOptions };
