"""The shape of the rows that readers hand to the engine.

Rows are a Polars frame laid out like a raw flat export, in which every column is text and a blank is null. The record
id field and the four columns below are always there. Any other column that is absent was not exported. Values are as
REDCap stores them: codes rather than labels, dates as Y-M-D, a checkbox as one 0/1 column per choice.
"""

EVENT = "redcap_event_name"
INSTRUMENT = "redcap_repeat_instrument"
INSTANCE = "redcap_repeat_instance"
SITE = "redcap_data_access_group"
PLACE_COLUMNS = (EVENT, INSTRUMENT, INSTANCE, SITE)
