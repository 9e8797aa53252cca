import type { CommandError } from "../../shared/protocol";

/** `loadingText` until there is a reply, and then its error, if any. */
export function RequestStatus({ reply, loadingText }: { reply: { error?: CommandError } | null; loadingText: string }) {
  if (reply && !reply.error) return null;
  return (
    <p class="kd-empty" role="status">
      {reply?.error?.message ?? loadingText}
    </p>
  );
}
