import type { Child } from "hono/jsx";
import { version } from "../../base/version.js";
import { titleOf } from "../../formats/records.js";
import { Addresses } from "../../formats/addresses.js";
import type { Dataset } from "../../store/schema/log.js";
import { assetLink } from "../assets.js";
import { type Html, useReader } from "../reader.js";
import { clipped } from "../wording.js";

/** Paths under the root, and under a dataset. */
const SITE = {
  Datasets: "/",
  "Watch lists": "/watchlists",
  Publish: "/publishing",
  API: "/openapi.json",
  Validator: "/validate",
};
const SECTIONS = {
  Overview: "",
  Recent: "/recent",
  History: "/history",
  Releases: "/releases",
  Baselines: "/baselines",
};

interface LayoutProps {
  title: string;
  /** Puts its name, sections and search above the page. */
  dataset?: Dataset;
  /** The link that is marked as current. */
  section?: keyof typeof SITE | keyof typeof SECTIONS;
  /** The same for programs: addresses by the names of their formats. */
  data?: Record<string, string>;
  children: Child;
}

export function Layout({ title, dataset, section, data, children }: LayoutProps): Html {
  const { root } = useReader();
  const titles = new Set([clipped(title, 100), dataset && titleOf(dataset), "Tracings"]);
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{[...titles].filter(Boolean).join(" · ")}</title>
        <link rel="icon" href={assetLink(root, "icon.svg")} />
        <link rel="stylesheet" href={assetLink(root, "style.css")} />
        {dataset && (
          <link rel="alternate" type="application/atom+xml" href={new Addresses(root, dataset.name).to("atom")} />
        )}
        <script type="module" src={assetLink(root, "script.js")} />
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <header>
          <div class="masthead">
            <a class="brand" href={`${root}/`}>
              <img src={assetLink(root, "icon.svg")} alt="" width="24" height="24" />
              Tracings
            </a>
            <Links label="Site" under={root} paths={SITE} current={section} />
          </div>
          {dataset && <DatasetBar dataset={dataset} section={section} />}
        </header>
        <main id="main">{children}</main>
        <footer>
          <span>Tracings {version}. Dates and times are in UTC.</span>
          {data && (
            <span class="row">
              This page as data:
              {Object.entries(data).map(([name, address]) => (
                <a href={address}>{name}</a>
              ))}
            </span>
          )}
        </footer>
      </body>
    </html>
  );
}

function Links(props: { label: string; under: string; paths: Record<string, string>; current?: string }): Html {
  return (
    <nav aria-label={props.label}>
      {Object.entries(props.paths).map(([name, path]) => (
        <a href={props.under + path} aria-current={name === props.current ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

function DatasetBar({ dataset, section }: { dataset: Dataset; section?: string }): Html {
  const { root, query } = useReader();
  const addresses = new Addresses(root, dataset.name);
  return (
    <div class="dataset-bar">
      <a class="dataset-name" href={addresses.dataset}>
        <bdi>{titleOf(dataset)}</bdi>
      </a>
      <Links label="Dataset" under={addresses.dataset} paths={SECTIONS} current={section} />
      <form role="search" action={addresses.to("search")}>
        <input
          type="search"
          name="q"
          dir="auto"
          value={query.get("q") ?? ""}
          placeholder="Heading or identifier"
          aria-label="Heading or identifier"
        />
        <button>Search</button>
      </form>
    </div>
  );
}
