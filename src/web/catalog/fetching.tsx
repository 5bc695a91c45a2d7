import type { Call } from "../../http/route.js";
import { presetsOfList } from "../../sources/presets/watchlists.js";
import type { List } from "../../store/schema/lists.js";
import { Notice } from "../components/blocks.js";
import type { Html } from "../reader.js";

/** Says why headings are not found, while a preset has still to fetch them. */
export async function fetchingNotice({ service }: Call, list: List, notFound: number): Promise<Html> {
  const presets = notFound > 0 ? await presetsOfList(service.store.db, list) : [];
  const failing = presets.find(({ failures }) => failures > 0);
  if (failing)
    return (
      <Notice tone="warning">
        Your headings could not all be fetched from {failing.address}. This service will try again by itself.
      </Notice>
    );
  const busy = presets.find(({ due }) => due && due <= service.clock());
  if (!busy) return <></>;
  return (
    <Notice>
      Your headings are being fetched from {busy.address}, which can take hours for a whole catalog. Until then they
      count as not found. You can close this page, and come back later.
    </Notice>
  );
}
