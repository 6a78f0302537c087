# The real-web stress test alone, with few answers.
notebooks: [06_real_web_stress]
retriever: bm25s
# Your pages: folders, crawls, WARC files or threads. With none, the built-in pages stand in.
web_pages: []
