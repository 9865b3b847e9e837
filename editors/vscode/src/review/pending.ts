import { setTimeout as pause } from "node:timers/promises";

import { EventEmitter, type ExtensionContext, type Uri, window, workspace } from "vscode";

import { explain } from "../errors";
import { latestOnly } from "../latestOnly";
import type { Comment, Review, ReviewFile, Turn } from "../protocol";
import { fileIn, type Roots } from "../roots";
import type { Server } from "../server/server";

const GATHER_MS = 500;
const REST_PER_LOAD = 4;
const GIT_REFS = /\/\.git\/(HEAD$|logs|refs\/heads)/;

interface Located {
  workspace: string;
  uri: Uri;
}

export interface PendingFile extends ReviewFile, Located {
  turns: Turn[];
}

export type WaitingComment = Comment & Located;

/** The order in which files are listed and visited. */
export function compare(one: Uri, other: Uri): number {
  return one.path.localeCompare(other.path);
}

/** What waits for review in all of the window's roots, as the server last listed it. */
export class Pending {
  files: PendingFile[] = [];
  comments: WaitingComment[] = [];
  /** Why a root could not be listed. */
  failures: string[] = [];
  /** The setting is off in every root. */
  hidden = false;

  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private byUri = new Map<string, PendingFile>();
  /** The paths of what is listed, and of the folders above. */
  private watched = new Set<string>();

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    private readonly roots: Roots,
  ) {
    const refresh = latestOnly(() => this.loadAndRest());
    const refreshSoon = latestOnly(() => Promise.resolve(refresh()), GATHER_MS);
    // The server announces neither hand edits, nor commits, nor what an agent writes between two of its events.
    const notice = (uri: Uri) => {
      if (this.hidden) return;
      const isListed = this.watched.has(uri.path);
      if (isListed || roots.around(uri)?.openTurns.length || GIT_REFS.test(uri.path)) refreshSoon();
    };
    const disk = workspace.createFileSystemWatcher("**");
    context.subscriptions.push(
      roots.onDidChange(refresh),
      disk,
      disk.onDidCreate(notice),
      disk.onDidChange(notice),
      disk.onDidDelete(notice),
      workspace.onDidChangeTextDocument(({ document }) => notice(document.uri)),
      workspace.onDidRenameFiles(refreshSoon),
      workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("hutch") && refreshSoon()),
      window.onDidChangeWindowState(({ focused }) => focused && refreshSoon()),
    );
  }

  get hunkCount(): number {
    return this.files.reduce((sum, file) => sum + file.hunks.length, 0);
  }

  listed(uri: Uri): PendingFile | undefined {
    return this.byUri.get(uri.toString());
  }

  /** A file's hunks in its text of this moment, which the list can lag behind. */
  async now(uri: Uri): Promise<PendingFile | undefined> {
    if (uri.scheme !== "file" || this.server.state !== "running") return undefined;
    const found = await this.server.request("hutch/review", { uri: uri.toString() });
    const [file] = found.files;
    return file && found.workspace
      ? { ...file, uri, workspace: found.workspace, turns: found.turns }
      : undefined;
  }

  async load(): Promise<void> {
    const failures: string[] = [];
    const list = async (root: string): Promise<(Review & { root: string })[]> => {
      try {
        return [{ root, ...(await this.server.execute("hutch.review", { workspace: root })) }];
      } catch (error) {
        failures.push(explain(error));
        return [];
      }
    };
    const usable = this.roots.all.filter((root) => root.enabled || root.error);
    const reviews = (await Promise.all(usable.map((root) => list(root.workspace)))).flat();
    const locate = (root: string, path: string) => ({ workspace: root, uri: fileIn(root, path) });

    this.files = reviews.flatMap(({ root, files, turns }) =>
      files.map((file) => ({ ...file, ...locate(root, file.path), turns })),
    );
    this.files.sort((one, other) => compare(one.uri, other.uri));
    this.comments = reviews.flatMap(({ root, comments }) =>
      comments.map((comment) => ({ ...comment, ...locate(root, comment.path) })),
    );
    this.byUri = new Map(this.files.map((file) => [file.uri.toString(), file]));
    this.watched = new Set([...this.files, ...this.comments].flatMap(({ uri }) => withFolders(uri.path)));
    this.failures = failures;
    this.hidden = reviews.length > 0 && reviews.every((review) => review.hidden);
    this.changed.fire();
  }

  /** An agent's events queue behind a listing, so while one works the listings take a small share of the time. */
  private async loadAndRest(): Promise<void> {
    const start = performance.now();
    await this.load();
    if (this.roots.all.some((root) => root.openTurns.length))
      await pause((performance.now() - start) * REST_PER_LOAD);
  }
}

function withFolders(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}
