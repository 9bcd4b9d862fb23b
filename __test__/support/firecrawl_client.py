"""Drives Firecrawl's Python client, and prints what it saw. Usage: firecrawl_client.py API SITE"""

import json
import sys
import time

from firecrawl import Firecrawl
from firecrawl.v2.types import Document, ScrapeOptions


def titles(documents: list[Document]) -> list[str]:
    return [document.metadata.title for document in documents]


def main(api: str, site: str) -> None:
    client = Firecrawl(api_key="fc-local", api_url=api)
    page = client.scrape(f"{site}/p1", formats=["markdown", "links", "raw_html"])
    crawl = client.crawl(site, limit=3, scrape_options=ScrapeOptions(formats=["markdown"]), poll_interval=1)
    batch = client.start_batch_scrape([f"{site}/p2", f"{site}/gone"])
    while client.get_batch_scrape_status(batch.id).status == "scraping":
        time.sleep(0.01)
    open_crawl = client.start_crawl(f"{site}/slow")
    seen = {
        "scrape": [page.metadata.title, page.metadata.status_code, page.links, page.raw_html[:9]],
        "map": len(client.map(site).links),
        "crawl": titles(crawl.data),
        "batch": titles(client.batch_scrape([f"{site}/p2", f"{site}/p1"], poll_interval=1).data),
        "errors": [error.url for error in client.get_batch_scrape_errors(batch.id).errors],
        "active": [it.id for it in client.active_crawls().crawls] == [open_crawl.id],
        "cancel": client.cancel_crawl(open_crawl.id),
        "v1": client.v1.scrape_url(f"{site}/p2").metadata["title"],
        "v1 map": len(client.v1.map_url(site).links),
        "v1 crawl": len(client.v1.crawl_url(site, limit=2, poll_interval=1).data),
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
