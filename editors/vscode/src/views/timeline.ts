import { posix } from "node:path";

import {
  type ExtensionContext,
  MarkdownString,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  TreeItemCollapsibleState,
  EventEmitter,
  Uri,
  window,
} from "vscode";

import { explain } from "../errors";
import type { FileChange, History, Turn } from "../protocol";
import { rootName, type Roots } from "../roots";
import type { Server } from "../server/server";
import type { Target } from "../target";
import { age, count, dotted, markdown, plain } from "../text";
import { promptOf, replyOf, restoreName, turnCard, turnIcon, turnState } from "./labels";

const PAGE = 100;
const MAX_FILES = 500;
const { Collapsed, Expanded } = TreeItemCollapsibleState;

interface Row extends Target {
  item: TreeItem;
  children?: () => Row[] | Promise<Row[]>;
}

/** Roots, sessions, turns, actions and files, newest first. */
export class Timeline implements TreeDataProvider<Row> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private limit = PAGE;

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    private readonly roots: Roots,
  ) {
    const view = window.createTreeView("hutch.timeline", { treeDataProvider: this, showCollapseAll: true });
    context.subscriptions.push(
      view,
      roots.onDidChange(() => this.changed.fire()),
    );
  }

  showEarlier(): void {
    this.limit += PAGE;
    this.changed.fire();
  }

  getTreeItem(row: Row): TreeItem {
    return row.item;
  }

  async getChildren(row?: Row): Promise<Row[]> {
    try {
      return await (row ? (row.children?.() ?? []) : this.top());
    } catch (error) {
      return this.server.state === "running" ? [note(plain(explain(error), 500), "error")] : [];
    }
  }

  private top(): Row[] | Promise<Row[]> {
    const [first, second] = this.roots.all;
    if (!second) return first ? this.rootRows(first.workspace) : [];
    return this.roots.all.map(({ workspace }) => ({
      item: {
        id: workspace,
        label: rootName(workspace),
        iconPath: new ThemeIcon("root-folder"),
        collapsibleState: Expanded,
      },
      children: async () => {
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
        children: () => turns.map((turn) => this.turnRow(workspace, turn)),
      };
    });
    if (history.earlier) {
      const more = note(`Show earlier turns (${history.earlier})`, "ellipsis");
      more.item.command = { title: "Show Earlier Turns", command: "hutch.ui.showEarlier" };
      rows.push(more);
    }
    return [...rows, ...checkpointGroups(workspace, history)];
  }

  private turnRow(workspace: string, turn: Turn): Row {
    const colour = turn.failure ? "errorForeground" : turn.active ? undefined : "disabledForeground";
    return {
      workspace,
      turn: turn.turn,
      checkpoint: turn.active ? `${turn.turn}` : `${turn.turn}.end`,
      item: {
        id: `${workspace} ${turn.turn}`,
        label: `${turn.turn}. ${promptOf(turn, 60)}`,
        description: dotted(turnState(turn), replyOf(turn, 60), age(turn.startedAt)),
        tooltip: turnCard(turn),
        iconPath: new ThemeIcon(turnIcon(turn), colour ? new ThemeColor(colour) : undefined),
        contextValue: turn.active ? "turn" : "undoneTurn",
        collapsibleState: Collapsed,
      },
      children: async () => {
        const { files, actions } = await this.server.execute("hutch.show", { workspace, turn: turn.turn });
        const actionRows = (actions ?? []).map((action): Row => {
          const name = `${turn.turn}.${action.action}`;
          return {
            workspace,
            turn: name,
            item: {
              id: `${workspace} ${name}`,
              label: `${name} ${plain(action.tool, 60)}`,
              description: dotted(
                action.failed && "failed",
                action.command && plain(action.command, 80),
                action.open ? "working" : count(action.files.length, "file"),
              ),
              tooltip: action.command ? new MarkdownString(markdown(action.command, 1000)) : undefined,
              iconPath: action.failed
                ? new ThemeIcon("error", new ThemeColor("errorForeground"))
                : new ThemeIcon(action.open ? "loading~spin" : "tools"),
              contextValue: turn.active ? "action" : undefined,
              collapsibleState: action.files.length ? Collapsed : undefined,
            },
            children: () => fileRows(workspace, name, action.files, turn.active),
          };
        });
        const rows = [...fileRows(workspace, turn.turn, files, turn.active), ...actionRows];
        return rows.length ? rows : [note("No files changed", "info")];
      },
    };
  }
}

function fileRows(workspace: string, turn: number | string, files: FileChange[], active: boolean): Row[] {
  const rows = files.slice(0, MAX_FILES).map(({ path, change, uncertain }): Row => {
    const folder = posix.dirname(path);
    const target = { workspace, turn, path };
    return {
      ...target,
      item: {
        label: plain(posix.basename(path)),
        description: dotted(
          folder !== "." && plain(folder),
          change !== "modified" && change,
          uncertain && "uncertain",
        ),
        tooltip: `${plain(path, 1000)} (${change})`,
        // Not the file's own URI, which would bring the present file's git colours and error counts.
        resourceUri: Uri.from({ scheme: "hutch", path: `/${path}` }),
        iconPath: ThemeIcon.File,
        contextValue: active ? "file" : "undoneFile",
        command: { title: "Show Side by Side", command: "hutch.ui.diffFile", arguments: [target] },
      },
    };
  });
  return files.length > MAX_FILES
    ? [...rows, note(`and ${files.length - MAX_FILES} more`, "ellipsis")]
    : rows;
}

function checkpointGroups(workspace: string, { checkpoints, restores }: History): Row[] {
  const saved = checkpoints.map(({ name, createdAt }) => ({
    workspace,
    checkpoint: name,
    item: {
      label: plain(name),
      description: age(createdAt),
      iconPath: new ThemeIcon("bookmark"),
      contextValue: "checkpoint",
    },
  }));
  const past = restores.map((restore) => ({
    workspace,
    turn: restore.checkpoint,
    checkpoint: restore.checkpoint,
    item: {
      label: `${restore.checkpoint}. ${restoreName(restore)}`,
      description: age(restore.createdAt),
      iconPath: new ThemeIcon("discard"),
      contextValue: "restore",
    },
  }));
  const group = (label: string, icon: string, collapsibleState: TreeItemCollapsibleState, rows: Row[]) => {
    const item = { id: `${workspace} ${label}`, label, iconPath: new ThemeIcon(icon), collapsibleState };
    return rows.length ? [{ item, children: () => rows.toReversed() }] : [];
  };
  return [
    ...group("Saved checkpoints", "archive", Expanded, saved),
    ...group("Restores", "history", Collapsed, past),
  ];
}

function note(label: string, icon: string): Row {
  return { item: { label, iconPath: new ThemeIcon(icon) } };
}
