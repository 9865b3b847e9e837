import { type QuickPickItem, QuickPickItemKind, window } from "vscode";

/** An item with no `value` is there to be read or previewed, and cannot be chosen. */
export interface Choice<Value> extends QuickPickItem {
  value?: Value;
  onHighlight?: () => void;
}

/** A picker that stays open while the person scrolls its preview. Undefined if they dismiss it. */
export function pick<Value>(
  title: string,
  placeholder: string,
  items: Choice<Value>[],
): Promise<Value | undefined> {
  const picker = window.createQuickPick<Choice<Value>>();
  Object.assign(picker, {
    title,
    placeholder,
    ignoreFocusOut: true,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  return new Promise((resolve) => {
    picker.onDidChangeActive(([item]) => item?.onHighlight?.());
    picker.onDidAccept(() => {
      const value = picker.selectedItems[0]?.value;
      if (value === undefined) return;
      resolve(value);
      picker.dispose();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.items = items;
    picker.show();
  });
}

export function section<Value>(label: string, items: Choice<Value>[]): Choice<Value>[] {
  return items.length ? [{ label, kind: QuickPickItemKind.Separator }, ...items] : [];
}
