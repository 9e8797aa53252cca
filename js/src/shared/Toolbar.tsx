import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useConnection } from "./connection";
import { IconButton, type IconButtonProps } from "./controls";
import type { ControlAction, LiveSnapshot } from "./protocol";

interface ToolbarProps {
  snapshot: LiveSnapshot;
  leading?: ComponentChildren;
  trailing?: ComponentChildren;
  children: ComponentChildren;
}

/** A widget's top bar: `leading`, undo and redo, `children`, "Copy as code" and `trailing`. */
export function Toolbar({ snapshot: { undo, redo, compiling }, leading, trailing, children }: ToolbarProps) {
  return (
    <div class="kd-toolbar">
      {leading}
      <div class="kd-group">
        <ControlButton action="undo" label="Undo" hint={undo} disabled={!undo} />
        <ControlButton action="redo" label="Redo" hint={redo} disabled={!redo} />
      </div>
      {children}
      {compiling !== null && (
        <span class="kd-compiling kd-muted" title="Once after installing. Until then, an edit can take a few seconds.">
          Preparing <progress value={compiling} aria-label="Compiling" />
        </span>
      )}
      <CopyButton command="code" label="Copy as code" />
      {trailing}
    </div>
  );
}

export function ControlButton({
  action,
  ...props
}: { action: ControlAction } & Omit<IconButtonProps, "icon" | "onClick">) {
  const connection = useConnection();
  return <IconButton {...props} icon={action} onClick={() => connection.sendNotification("control", { action })} />;
}

/** Copies the result of `command`, and shows it in a dialog because clipboard access may be denied. */
export function CopyButton({ command, label }: { command: "code" | "report"; label: string }) {
  const connection = useConnection();
  const [dialog, setDialog] = useState<{ text: string; isCopied: boolean } | null>(null);
  const textRef = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => textRef.current?.focus({ preventScroll: true }), [dialog]);
  const closeDialog = () => {
    (textRef.current?.parentElement?.previousElementSibling as HTMLElement | null)?.focus(); // the button
    setDialog(null);
  };
  useLayoutEffect(() => {
    if (!dialog) return;
    const handleKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && closeDialog();
    window.addEventListener("keydown", handleKeyDown, true);
    return () => window.removeEventListener("keydown", handleKeyDown, true);
  }, [dialog]);
  const copyText = async () => {
    const { result, error } = await connection.sendRequest(command, {});
    const isCopied = !!result && (await writeClipboard(result));
    setDialog({ text: result ?? error?.message ?? "", isCopied });
  };
  return (
    <>
      <IconButton icon={command} label={label} onClick={copyText}>
        <span class="kd-button-text">{label}</span>
      </IconButton>
      {dialog && (
        <div class="kd-copy-dialog" role="dialog" aria-label={label}>
          <header>
            <span>{dialog.isCopied ? "Copied to the clipboard." : "Select the text to copy it."}</span>
            <IconButton icon="close" label="Close" onClick={closeDialog} />
          </header>
          <textarea ref={textRef} readOnly aria-label={label} value={dialog.text} rows={12} wrap="off" />
        </div>
      )}
    </>
  );
}

const writeClipboard = (text: string) =>
  navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
