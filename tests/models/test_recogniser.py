import torch
from transformers import Wav2Vec2Config, Wav2Vec2Model

from models.controller.recogniser import Recogniser


def test_its_distance_leads_a_sound_towards_the_target(tmp_path):
    """On a small wav2vec 2.0 with random weights."""
    torch.manual_seed(0)
    config = Wav2Vec2Config(hidden_size=48, intermediate_size=48, conv_dim=[16] * 7)
    Wav2Vec2Model(config).save_pretrained(tmp_path)
    recogniser = Recogniser(str(tmp_path))
    target, other = 0.1 * torch.randn(2, 1, 8000)
    assert recogniser.distance(target, target) == 0

    share = torch.tensor(0.5, requires_grad=True)
    recogniser.distance(torch.lerp(target, other, share), target).backward()
    assert share.grad > 0
