from core import jobs
from protocol_agent import chat
from protocol_agent.actions.turns import REPLY_JOB

jobs.handler(REPLY_JOB, give_up=chat.give_up)(chat.answer)
