"""The aiohttp shell around rooms."""
