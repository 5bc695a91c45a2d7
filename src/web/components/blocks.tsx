import type { Child } from "hono/jsx";
import type { Html } from "../reader.js";

export function Notice({ tone, children }: { tone?: "good" | "warning" | "bad"; children: Child }): Html {
  return (
    <div class={`notice ${tone ?? ""}`} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  );
}

/** Stands where there is nothing to show. Its children say what to do next. */
export function Empty({ title, children }: { title: string; children: Child }): Html {
  return (
    <div class="empty">
      <p>
        <strong>{title}</strong>
      </p>
      {children}
    </div>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ facts, figures = false }: { facts: Record<string, Child>; figures?: boolean }): Html {
  const stated = Object.entries(facts).filter(([, value]) => value || value === 0);
  return (
    <dl class={figures ? "figures" : "facts"}>
      {stated.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** For what may be wider than a phone. It can be scrolled by keyboard. */
export function Scroller({ label, children }: { label: string; children: Child }): Html {
  return (
    <div class="scroller" role="group" aria-label={label} tabindex={0}>
      {children}
    </div>
  );
}

type Tab = [name: Child, href: string, isCurrent?: boolean];

/** With `pages`, each tab is a page of its own. Otherwise they choose what this one shows. */
export function Tabs({ label, tabs, pages }: { label: string; tabs: Tab[]; pages?: boolean }): Html {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([name, href, isCurrent]) => (
        <a href={href} aria-current={isCurrent ? (pages ? "page" : "true") : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

interface PagerProps {
  previous?: string | false;
  next?: string | false;
  /** What the two ways are called. */
  words?: [previous: string, next: string];
  children?: Child;
}

export function Pager({ previous, next, words = ["Previous", "Next"], children }: PagerProps): Html {
  if (!previous && !next) return <></>;
  return (
    <div class="pager">
      {previous && (
        <a class="button" rel="prev" href={previous}>
          ← {words[0]}
        </a>
      )}
      <span class="quiet">{children}</span>
      {next && (
        <a class="button" rel="next" href={next}>
          {words[1]} →
        </a>
      )}
    </div>
  );
}
