from core import jobs
from protocol_agent import chat, reviewing
from protocol_agent.actions.replies import FILING_JOB
from protocol_agent.actions.review import REVIEW_JOB
from protocol_agent.actions.turns import REPLY_JOB

jobs.handler(REPLY_JOB, give_up=chat.give_up)(chat.answer)
jobs.handler(FILING_JOB, give_up=chat.give_up_filing)(chat.file_exchange)
jobs.handler(REVIEW_JOB, give_up=reviewing.give_up)(reviewing.run)
