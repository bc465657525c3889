"""An instance metadata service on loopback, which speaks only version 2."""

from .web import Web, reply

TOKEN = "the-session-token"


def give_token(request):
    is_right = request.command == "PUT" and request.headers["X-aws-ec2-metadata-token-ttl-seconds"]
    (reply(200, TOKEN.encode()) if is_right else reply(400))(request)


class Metadata(Web):
    def __init__(self):
        super().__init__()
        self.serve("/latest/api/token", give_token)
        self.env = {
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": self.url, "AWS_EC2_METADATA_DISABLED": "false"}

    def set(self, path, text):
        def answer(request):
            is_right = request.headers["X-aws-ec2-metadata-token"] == TOKEN
            (reply(200, text.encode()) if is_right else reply(401))(request)

        self.serve(f"/latest/meta-data/{path}", answer)
