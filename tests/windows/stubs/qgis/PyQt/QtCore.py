class QCoreApplication:
    @staticmethod
    def translate(context, text):
        return text


class QLockFile:
    def __init__(self, path):
        pass

    def setStaleLockTime(self, milliseconds):
        pass

    def tryLock(self, timeout_ms):
        return True

    def unlock(self):
        pass
