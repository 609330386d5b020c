from llm.models.documents import Document, Original, StoredPassage, Vectors
from llm.models.servers import ModelCall, ModelSettings

__all__ = ["Document", "ModelCall", "ModelSettings", "Original", "StoredPassage", "Vectors"]
