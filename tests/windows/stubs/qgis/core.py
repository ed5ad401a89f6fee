from .PyQt.QtNetwork import QNetworkProxy


class QgsFeedback:
    def isCanceled(self):
        return False

    def setProgress(self, percent):
        pass


class QgsProcessingFeedback(QgsFeedback):
    def pushInfo(self, text):
        print(text, flush=True)

    setProgressText = pushWarning = pushInfo

    def pushConsoleInfo(self, text):
        pass


class QgsNetworkAccessManager:
    @classmethod
    def instance(cls):
        return cls()

    def fallbackProxy(self):
        return QNetworkProxy()
