import { posix } from "node:path";

import {
  type ExtensionContext,
  MarkdownString,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  TreeItemCollapsibleState,
  type TreeView,
  EventEmitter,
  Uri,
  window,
  workspace,
} from "vscode";

import { explain } from "../errors";
import { latestOnly } from "../latestOnly";
import type { Action, Checkpoint, FileChange, History, Turn } from "../protocol";
import { rootName, type Roots } from "../roots";
import type { Server } from "../server/server";
import type { Target } from "../target";
import { age, count, dotted, markdown, plain, shortAge } from "../text";
import { promptOf, replyOf, restoreName, stands, takenBackOf, turnCard, turnIcon, turnState } from "./labels";

const PAGE = 100;
const MAX_FILES = 500;
const WRITING_PAUSE_MS = 2000;
const { Collapsed, Expanded } = TreeItemCollapsibleState;

interface Row extends Target {
  item: TreeItem;
  children?: Row[];
  /** Fetches children that are wanted only once the row is opened. */
  load?: () => Promise<Row[]>;
}

/**
 * Roots, sessions, turns, actions and files, newest first.
 *
 * VS Code forgets every row from the start of a refresh until it has the new ones, and a row's buttons then
 * fail. So the open rows are all fetched first, and the tree is refreshed only if they differ.
 */
export class Timeline implements TreeDataProvider<Row> {
  private readonly changed = new EventEmitter<Row | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private limit = PAGE;
  private tree: Row = { item: {}, load: () => this.top() };
  private readonly view: TreeView<Row>;
  private readonly refresh = latestOnly(() => this.reload());

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    private readonly roots: Roots,
  ) {
    this.view = window.createTreeView("hutch.timeline", { treeDataProvider: this, showCollapseAll: true });
    // An agent that reports no actions writes files without a word.
    const followAgent = latestOnly(() => Promise.resolve(this.refresh()), WRITING_PAUSE_MS);
    const onWrite = () =>
      this.view.visible && roots.all.some((root) => root.openTurns.length) && followAgent();
    const disk = workspace.createFileSystemWatcher("**");
    context.subscriptions.push(
      this.view,
      disk,
      roots.onDidChange(this.refresh),
      ...[disk.onDidCreate, disk.onDidChange, disk.onDidDelete].map((event) => event(onWrite)),
      this.view.onDidChangeVisibility(this.refresh),
      this.view.onDidCollapseElement(({ element }) => {
        if (!element.load) return;
        element.children = undefined;
        this.changed.fire(element);
      }),
    );
  }

  showEarlier(): void {
    this.limit += PAGE;
    this.refresh();
  }

  getTreeItem(row: Row): TreeItem {
    return row.item;
  }

  async getChildren(row = this.tree): Promise<Row[]> {
    try {
      return (row.children ??= (await row.load?.()) ?? []);
    } catch (error) {
      return (row.children =
        this.server.state === "running" ? [note(plain(explain(error), 500), "error")] : []);
    }
  }

  private async reload(): Promise<void> {
    const fresh = { ...this.tree, children: undefined };
    if (this.view.visible) await this.openLike(this.tree, fresh);
    if (JSON.stringify(fresh) === JSON.stringify(this.tree) && this.tree.children) return;
    this.tree = fresh;
    this.changed.fire(undefined);
  }

  /** Fetches the rows under `fresh` as far as those under `old` were. */
  private async openLike(old: Row, fresh: Row): Promise<void> {
    for (const row of await this.getChildren(fresh)) {
      const twin = old.children?.find(({ item }) => item.id === row.item.id);
      if (twin?.children) await this.openLike(twin, row);
    }
  }

  private async top(): Promise<Row[]> {
    const [first, second] = this.roots.all;
    if (!second) return first ? this.rootRows(first.workspace) : [];
    return this.roots.all.map(({ workspace }) => ({
      item: {
        id: workspace,
        label: rootName(workspace),
        iconPath: new ThemeIcon("root-folder"),
        collapsibleState: Expanded,
      },
      load: async () => {
        const rows = await this.rootRows(workspace);
        return rows.length ? rows : [note("No turns yet", "info")];
      },
    }));
  }

  private async rootRows(workspace: string): Promise<Row[]> {
    const history = await this.server.execute("hutch.list", { workspace, all: true, limit: this.limit });
    const sessions = new Map<string, Turn[]>();
    for (const turn of history.turns.toReversed()) {
      sessions.set(turn.session, [...(sessions.get(turn.session) ?? []), turn]);
    }
    const rows = [...sessions].map(([session, turns], index): Row => {
      const agent = turns.every((turn) => turn.agent === turns[0]?.agent) ? turns[0]?.agent : null;
      return {
        item: {
          id: `${workspace} session ${session}`,
          label: plain(agent ?? session, 40),
          description: dotted(
            agent && agent !== session && plain(session, 12),
            count(turns.length, "turn") + (history.earlier ? " shown" : ""),
          ),
          tooltip: `Session ${plain(session)}`,
          iconPath: new ThemeIcon("comment-discussion"),
          collapsibleState: index < 3 ? Expanded : Collapsed,
        },
        children: turns.map((turn) => this.turnRow(workspace, turn)),
      };
    });
    if (history.earlier) {
      const more = note(`Show earlier turns (${history.earlier})`, "ellipsis");
      more.item.command = { title: "Show Earlier Turns", command: "hutch.ui.showEarlier" };
      rows.push(more);
    }
    const saved = history.checkpoints.map((checkpoint) => this.savedRow(workspace, checkpoint));
    return [
      ...rows,
      ...group(workspace, "Saved checkpoints", "archive", Expanded, saved),
      ...group(workspace, "Restores", "history", Collapsed, restoreRows(workspace, history)),
    ];
  }

  private turnRow(workspace: string, turn: Turn): Row {
    const colour = turn.failure ? "errorForeground" : stands(turn) ? undefined : "disabledForeground";
    return {
      workspace,
      turn: turn.turn,
      checkpoint: turn.active ? `${turn.turn}` : `${turn.turn}.end`,
      item: {
        id: `${workspace} ${turn.turn}`,
        // The prompt comes last, since a narrow sidebar cuts a row's end.
        label: dotted(shortAge(turn.startedAt), turnState(turn), `${turn.turn}. ${promptOf(turn, 60)}`),
        description: replyOf(turn, 60),
        tooltip: turnCard(turn),
        iconPath: new ThemeIcon(turnIcon(turn), colour ? new ThemeColor(colour) : undefined),
        contextValue: stands(turn) ? "turn" : turn.active ? "revertedTurn" : "undoneTurn",
        collapsibleState: Collapsed,
      },
      load: async () => {
        const asked = { workspace, turn: turn.turn };
        const whole = await this.server.execute("hutch.show", { ...asked, scan: true });
        const rows = [
          ...fileRows(asked, whole.files, whole.active ? "file" : "undoneFile"),
          ...(whole.actions ?? []).map((action) => actionRow(workspace, whole, action)),
        ];
        return rows.length
          ? rows
          : [note(whole.state === "open" ? "No files changed yet" : "No files changed", "info")];
      },
    };
  }

  private savedRow(workspace: string, { name, createdAt }: Checkpoint): Row {
    return {
      workspace,
      checkpoint: name,
      item: {
        id: `${workspace} saved ${name}`,
        label: plain(name),
        description: age(createdAt),
        iconPath: new ThemeIcon("bookmark"),
        contextValue: "checkpoint",
        collapsibleState: Collapsed,
      },
      load: async () => {
        const { files } = await this.server.execute("hutch.diff", { workspace, turn: name, to: "now" });
        const rows = fileRows({ workspace, checkpoint: name }, files, "savedFile");
        return rows.length ? rows : [note("Nothing has changed since", "info")];
      },
    };
  }
}

function actionRow(workspace: string, turn: Turn, action: Action): Row {
  const name = `${turn.turn}.${action.action}`;
  const { files, command, failed, open } = action;
  const isGone = files.length > 0 && files.every(({ takenBack }) => takenBack === "all");
  const takenBack = isGone ? "all" : files.some((file) => file.takenBack) ? "part" : undefined;
  return {
    workspace,
    turn: name,
    item: {
      id: `${workspace} ${name}`,
      label: `${name} ${plain(action.tool, 60)}`,
      description: dotted(
        turn.active && takenBackOf({ takenBack }),
        failed && "failed",
        command && plain(command, 80),
        open ? "working" : count(files.length, "file"),
      ),
      tooltip: command ? new MarkdownString(markdown(command, 1000)) : undefined,
      iconPath: failed
        ? new ThemeIcon("error", new ThemeColor("errorForeground"))
        : new ThemeIcon(open ? "loading~spin" : "tools"),
      contextValue: turn.active ? (isGone ? "revertedAction" : "action") : undefined,
      collapsibleState: files.length ? Collapsed : undefined,
    },
    children: fileRows({ workspace, turn: name }, files, turn.active ? "file" : "undoneFile"),
  };
}

/** `kind` decides the rows' menus. A file that was taken back is an `undoneFile` in any turn. */
function fileRows(
  parent: Target,
  files: (Omit<FileChange, "uncertain"> & { uncertain?: boolean })[],
  kind: "file" | "undoneFile" | "savedFile",
): Row[] {
  const rows = files.slice(0, MAX_FILES).map((file): Row => {
    const { path, change, uncertain } = file;
    const folder = posix.dirname(path);
    const target = { ...parent, path };
    return {
      ...target,
      item: {
        id: JSON.stringify(target),
        label: plain(posix.basename(path)),
        description: dotted(
          kind === "file" && takenBackOf(file),
          folder !== "." && plain(folder),
          change !== "modified" && change,
          uncertain && "uncertain",
        ),
        tooltip: `${plain(path, 1000)} (${dotted(change, takenBackOf(file))})`,
        // Not the file's own URI, which would bring the present file's git colours and error counts.
        resourceUri: Uri.from({ scheme: "hutch", path: `/${path}` }),
        iconPath: ThemeIcon.File,
        contextValue: file.takenBack === "all" ? "undoneFile" : kind,
        command: { title: "Show Side by Side", command: "hutch.ui.diffFile", arguments: [target] },
      },
    };
  });
  return files.length > MAX_FILES
    ? [...rows, note(`and ${files.length - MAX_FILES} more`, "ellipsis")]
    : rows;
}

function restoreRows(workspace: string, { restores }: History): Row[] {
  return restores.map((restore) => ({
    workspace,
    turn: restore.checkpoint,
    checkpoint: restore.checkpoint,
    item: {
      id: `${workspace} ${restore.checkpoint}`,
      label: dotted(shortAge(restore.createdAt), `${restore.checkpoint}. ${restoreName(restore)}`),
      iconPath: new ThemeIcon("discard"),
      contextValue: "restore",
    },
  }));
}

/** Nothing if there are no rows. They come oldest first. */
function group(
  workspace: string,
  label: string,
  icon: string,
  collapsibleState: TreeItemCollapsibleState,
  rows: Row[],
): Row[] {
  const item = { id: `${workspace} ${label}`, label, iconPath: new ThemeIcon(icon), collapsibleState };
  return rows.length ? [{ item, children: rows.toReversed() }] : [];
}

function note(label: string, icon: string): Row {
  return { item: { label, iconPath: new ThemeIcon(icon) } };
}
