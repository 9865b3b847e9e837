import { posix } from "node:path";

import {
  EventEmitter,
  type ExtensionContext,
  MarkdownString,
  Range,
  ThemeColor,
  ThemeIcon,
  type TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
} from "vscode";

import type { ReviewHunk } from "../protocol";
import { rootName, type Roots } from "../roots";
import { codeBlock, count, dotted, markdown, plain } from "../text";
import { renameOf } from "../views/renames";
import { type Chosen, chosen, gistOf, placeOf, sizeOf, summaryOf } from "./hunks";
import { promptsOf } from "./marks";
import type { Pending, PendingFile, WaitingComment } from "./pending";
import { presentSide } from "./sides";

const MAX_OPEN_ROWS = 20;
const MAX_TOOLTIP_LINES = 12;
const { Collapsed, Expanded } = TreeItemCollapsibleState;

/** A row's buttons are given the row, so it holds what their commands take. */
interface Row extends Partial<Chosen> {
  item: TreeItem;
  children?: () => Row[];
  path?: string;
  file?: PendingFile;
  waiting?: WaitingComment;
}

/** The Review view: files, their hunks, and the comments that wait. */
export function showTree(context: ExtensionContext, roots: Roots, pending: Pending): void {
  const changed = new EventEmitter<void>();
  const top = (): Row[] => {
    const state = pending.files.length + pending.hunkCount > MAX_OPEN_ROWS ? Collapsed : Expanded;
    return [
      ...pending.failures.map((failure) => ({
        item: { label: plain(failure, 500), iconPath: new ThemeIcon("error") },
      })),
      ...pending.files.map((file) =>
        fileRow(file, state, roots.all.length > 1 ? rootName(file.workspace) : ""),
      ),
      ...commentRows(pending),
    ];
  };
  const view = window.createTreeView<Row>("hutch.review", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row.item,
      getChildren: (row) => (row ? row.children?.() : top()),
    },
  });

  // A redraw takes away the hover and the buttons under the pointer.
  let drawn = "";
  context.subscriptions.push(
    view,
    pending.onDidChange(() => {
      const { files, comments, failures, hunkCount } = pending;
      const content = JSON.stringify([
        files.map((file) => [file.uri.path, file.unsaved, file.hunks]),
        comments,
        failures,
      ]);
      if (content === drawn) return;
      drawn = content;
      view.badge = { value: hunkCount, tooltip: `${count(hunkCount, "hunk")} to review` };
      view.description = files.length ? summaryOf(files) : undefined;
      changed.fire();
    }),
  );
}

function fileRow(file: PendingFile, collapsibleState: TreeItemCollapsibleState, root: string): Row {
  const folder = posix.join(root, posix.dirname(file.path));
  const change = renameOf(file) ?? (file.change !== "modified" && file.change);
  const place = { workspace: file.workspace, path: file.path };
  const isWhole = file.hunks.length === 1 && (file.change !== "modified" || presentSide(file) !== file.uri);
  return {
    ...place,
    file,
    item: {
      id: file.uri.toString(),
      label: plain(posix.basename(file.path)),
      description: dotted(
        folder !== "." && plain(folder),
        change,
        sizeOf(file.hunks),
        file.binary && "binary",
        file.unsaved && "unsaved",
        file.hunks.some((hunk) => hunk.uncertain) && "uncertain",
      ),
      tooltip: new MarkdownString([markdown(file.path, 1000), ...promptsOf(file, file.hunks)].join("\n\n")),
      // Not the file's own URI, which would bring git's colours and letters.
      resourceUri: Uri.from({ scheme: "hutch", path: `/${file.path}` }),
      iconPath: ThemeIcon.File,
      contextValue: "pendingFile",
      collapsibleState: isWhole ? undefined : collapsibleState,
      command: { title: "Show Side by Side", command: "hutch.ui.reviewFile", arguments: [place] },
    },
    children: () => file.hunks.map((hunk) => hunkRow(file, hunk)),
  };
}

function hunkRow(file: PendingFile, hunk: ReviewHunk): Row {
  const [icon, colour] =
    !hunk.oldLines.length === !hunk.newLines.length
      ? ["diff-modified", "modified"]
      : hunk.newLines.length
        ? ["diff-added", "added"]
        : ["diff-removed", "deleted"];
  const signed = (sign: string, lines: string[]) => [
    ...lines.slice(0, MAX_TOOLTIP_LINES).map((line) => sign + line.slice(0, 200)),
    ...(lines.length > MAX_TOOLTIP_LINES ? ["…"] : []),
  ];
  const lines = [...signed("-", hunk.oldLines), ...signed("+", hunk.newLines)];
  const place = { workspace: file.workspace, path: file.path, ...placeOf(hunk) };
  return {
    ...chosen(file, [hunk]),
    item: {
      id: `${file.uri.toString()} ${hunk.id}`,
      label: gistOf(hunk),
      description: dotted(hunk.kind === "lines" && `line ${hunk.line}`, hunk.uncertain && "uncertain"),
      tooltip: new MarkdownString(
        [...promptsOf(file, [hunk]), lines.length ? codeBlock(lines, "diff") : ""].join("\n\n"),
      ),
      iconPath: new ThemeIcon(icon, new ThemeColor(`gitDecoration.${colour}ResourceForeground`)),
      contextValue: "pendingHunk",
      command: { title: "Go to Hunk", command: "hutch.ui.openPending", arguments: [place] },
    },
  };
}

function commentRows({ comments }: Pending): Row[] {
  const rows = comments.map((waiting): Row => {
    const selection = new Range(waiting.line - 1, 0, waiting.line - 1, 0);
    return {
      waiting,
      item: {
        label: plain(waiting.text, 80),
        description: plain(`${waiting.path}:${waiting.line}`),
        tooltip: plain(waiting.text, 1000),
        iconPath: new ThemeIcon("comment"),
        contextValue: "comment",
        command: { title: "Go to Comment", command: "vscode.open", arguments: [waiting.uri, { selection }] },
      },
    };
  });
  const item = {
    id: "comments",
    label: "Comments",
    description: "go with your next prompt",
    iconPath: new ThemeIcon("comment-discussion"),
    contextValue: "comments",
    collapsibleState: Expanded,
  };
  return rows.length ? [{ item, children: () => rows }] : [];
}
