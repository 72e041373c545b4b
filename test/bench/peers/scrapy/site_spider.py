from urllib.parse import urljoin

import scrapy
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor


def text_of(elements):
    return elements.xpath("normalize-space()")


class SiteSpider(scrapy.Spider):
    name = "site"
    custom_settings = {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        # The default one does not check certificates.
        "DOWNLOADER_CLIENTCONTEXTFACTORY": "scrapy.core.downloader.contextfactory.BrowserLikeContextFactory",
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }
    links = LinkExtractor(tags=["a"])

    async def start(self):
        self.origin = urljoin(self.url, "/")
        yield scrapy.Request(self.url)

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        item = {"url": response.url, "title": response.css("title::text").get()}
        if self.task == "select":
            item["heading"] = text_of(response.css("h1")[:1]).get()
            item["lead"] = text_of(response.css("p")[:1]).get()
            item["sections"] = text_of(response.css("h2")).getall()
        yield item
        for link in self.links.extract_links(response):
            if link.url.startswith(self.origin):
                yield scrapy.Request(link.url)
