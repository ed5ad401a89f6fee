class QNetworkProxy:
    def hostName(self):
        return ""
