import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { formatPercent } from "./format";

const ICON_PATHS = {
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  step: "M3.5 3.5L10 8l-6.5 4.5zM12.5 3.5v9",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 010 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 000 7h3",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  lock: "M4 7.5h8v6H4zM5.5 7.5V5a2.5 2.5 0 015 0v2.5",
  code: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  report: "M4 2.5h5.5L12 5v8.5H4zM6 7.5h4M6 10.5h4",
  sort: "M3 4h10M3 8h7M3 12h4",
  tag: "M2.5 2.5H8L13.5 8 8 13.5 2.5 8zM5.5 5.5h.01",
  grip: "M6 4h.01M10 4h.01M6 8h.01M10 8h.01M6 12h.01M10 12h.01",
  check: "M3 8.5l3.5 3.5L13 4.5",
  previous: "M10 3L5 8l5 5",
  next: "M6 3l5 5-5 5",
};

export function Icon({ name }: { name: keyof typeof ICON_PATHS }) {
  return (
    <svg class="kd-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

export interface ButtonProps {
  label: string;
  primary?: boolean;
  pressed?: boolean;
  /** Sets `aria-disabled`. The native attribute would lose the focus, and the next key would reach the notebook. */
  disabled?: boolean;
  title?: string;
  onClick: () => void;
}

export function Button({ label, primary, pressed, disabled, title, onClick }: ButtonProps) {
  return (
    <button
      class={primary ? "kd-button kd-primary" : "kd-button"}
      title={title}
      aria-pressed={pressed}
      aria-disabled={disabled}
      onClick={() => disabled || onClick()}
    >
      {label}
    </button>
  );
}

export interface IconButtonProps extends Omit<ButtonProps, "primary" | "title"> {
  icon: keyof typeof ICON_PATHS;
  hint?: string | null;
  children?: ComponentChildren;
}

export function IconButton({ icon, label, hint, pressed, disabled, onClick, children }: IconButtonProps) {
  return (
    <button
      class="kd-button kd-icon-button"
      aria-label={label}
      title={hint ? `${label}: ${hint}` : label}
      aria-pressed={pressed}
      aria-disabled={disabled}
      onClick={() => disabled || onClick()}
    >
      <Icon name={icon} />
      {children}
    </button>
  );
}

export interface MenuItem {
  label: string;
  onSelect: () => void;
}

export function Menu({ label, items }: { label: string; items: MenuItem[] }) {
  const [isOpen, setIsOpen] = useState(false);
  const handleKeyDown = (event: KeyboardEvent) => {
    const buttons = [...(event.currentTarget as Element).querySelectorAll("button")];
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") closeMenu(event);
    if (!offset) return;
    buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + offset) % buttons.length)?.focus();
    event.preventDefault();
  };
  const closeMenu = (event: Event) => {
    (event.target as Element).closest(".kd-menu")?.querySelector("button")?.focus();
    setIsOpen(false);
  };
  return (
    <div
      class="kd-menu"
      onKeyDown={handleKeyDown}
      onFocusOut={(event) => event.currentTarget.contains(event.relatedTarget as Node) || setIsOpen(false)}
    >
      <button class="kd-button" aria-haspopup="menu" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        {label} <span aria-hidden="true">▾</span>
      </button>
      {isOpen && (
        <div role="menu" aria-label={label}>
          {items.map((item) => (
            <button
              role="menuitem"
              onMouseDown={(event) => event.preventDefault()}
              onClick={(event) => (closeMenu(event), item.onSelect())}
            >
              {item.label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

interface TabsProps<Name> {
  names: readonly Name[];
  selectedName: Name;
  onSelect: (name: Name) => void;
}

export function Tabs<Name extends string>({ names, selectedName, onSelect }: TabsProps<Name>) {
  return (
    <div class="kd-tabs" role="tablist">
      {names.map((name) => (
        <button role="tab" aria-selected={name === selectedName} onClick={() => onSelect(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}

interface PagerProps {
  page: number;
  hasNextPage: boolean;
  label?: string;
  onChange: (page: number) => void;
}

export function Pager({ page, hasNextPage, label = `page ${page + 1}`, onChange }: PagerProps) {
  return (
    <div class="kd-pager">
      <IconButton icon="previous" label="Previous page" disabled={page === 0} onClick={() => onChange(page - 1)} />
      <span class="kd-muted">{label}</span>
      <IconButton icon="next" label="Next page" disabled={!hasNextPage} onClick={() => onChange(page + 1)} />
    </div>
  );
}

interface NameFieldProps {
  value: string;
  label: string;
  placeholder: string;
  onCommit: (text: string) => void;
}

/** Calls `onCommit` on Enter or blur, and keeps uncommitted text across renders. */
export function NameField({ value, label, placeholder, onCommit }: NameFieldProps) {
  const [draft, setDraft] = useState<string | null>(null);
  useLayoutEffect(() => setDraft(null), [value]);
  return (
    <input
      class="kd-name-field"
      aria-label={label}
      placeholder={placeholder}
      maxLength={200}
      value={draft ?? value}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onChange={(event) => event.currentTarget.value.trim() !== value && onCommit(event.currentTarget.value)}
      onBlur={() => setDraft(null)}
      onKeyDown={(event) => event.key === "Escape" && setDraft(null)}
    />
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="kd-swatch" style={{ background: colour }} />;
}

/** A bar of the CSS width `barWidth`, followed by `share` as a percentage. */
export function ShareMeter({ share, barWidth, colour }: { share: number; barWidth: string; colour?: string }) {
  return (
    <>
      <span class="kd-meter">
        <span style={{ width: barWidth, background: colour }} />
      </span>
      <span class="kd-share">{formatPercent(share)}</span>
    </>
  );
}

/** The element's content width in pixels; 0 until it is first laid out. */
export function useWidth(elementRef: RefObject<HTMLElement | null>) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(
      ([entry]) => entry?.contentRect.width && setWidth(Math.floor(entry.contentRect.width)),
    );
    if (elementRef.current) observer.observe(elementRef.current);
    return () => observer.disconnect();
  }, []);
  return width;
}
