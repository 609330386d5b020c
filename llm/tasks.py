from core import jobs
from llm.knowledge import indexing
from llm.knowledge.actions import EMBED_JOB, READ_JOB

jobs.handler(READ_JOB, give_up=indexing.give_up_reading)(indexing.read)
jobs.handler(EMBED_JOB, give_up=indexing.give_up_embedding)(indexing.embed)
