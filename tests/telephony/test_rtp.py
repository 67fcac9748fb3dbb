import struct
from dataclasses import replace

import numpy as np
import pytest
from aiortp.codecs.g711 import PcmuCodec
from aiortp.packet import RtcpPacket, RtpPacket, is_rtcp
from hypothesis import given
from hypothesis import strategies as st
from pylibsrtp import Policy

from atisline.telephony.rtp.backlog import MAX_WAITING, Backlog
from atisline.telephony.rtp.receiver import Reorderer
from atisline.telephony.rtp.session import RtpSession
from atisline.telephony.rtp.stream import CODECS, SRTP_SUITES, SrtpKey, Stream, Transcoder

PHONE, PHONE_RTCP = ("10.0.0.5", 4000), ("10.0.0.5", 4001)
NAT, INTRUDER = "198.51.100.7", ("192.0.2.9", 4000)
FORMATS = {0: "PCMU", 9: "G722", 120: "TELEPHONE-EVENT"}


def stream(address=PHONE, **changes):
    return Stream(address, PHONE_RTCP, "PCMU", 0, FORMATS, **changes)


def sound(number, *, ssrc=1, size=160, level=0x20):
    payload = bytes([level]) * size
    return RtpPacket(0, 0, number % 2**16, number * size % 2**32, ssrc, payload).serialize()


def event(number, timestamp, code, *, ended=False, marker=0):
    payload = struct.pack("!BBH", code, ended << 7, 160)
    return RtpPacket(120, marker, number, timestamp, 1, payload).serialize()


class Ear:
    sample_rate = 8000
    unplayed = b""

    def __init__(self, agreed=None):
        self.pieces, self.concealed, self.keys, self.sent = [], 0, "", []
        sockets = (lambda data, to: self.sent.append((data, to)),) * 2
        self.session = RtpSession(self, agreed or stream(), frozenset([NAT]), sockets, 0)

    def hear(self, pcm, *, concealed=False):
        self.pieces.append(pcm)
        self.concealed += concealed * len(pcm) // 2

    def press(self, key):
        self.keys += key

    def next_frame(self):
        frame, self.unplayed = self.unplayed[:320], self.unplayed[320:]
        return frame.ljust(320, b"\0")

    def upcoming_sound(self):
        return self.unplayed[:1600]

    def take(self, *packets, source=PHONE, now=0):
        before = len(self.pieces)
        for data in packets:
            self.session.receive(data, source, now)
        return len(self.pieces) - before

    def sends_to(self):
        self.session.beat(0, 0)
        return next(to for data, to in reversed(self.sent) if not is_rtcp(data))


@given(
    first=st.integers(0, 2**16 - 1) | st.integers(2**16 - 20, 2**16 - 1),
    fates=st.lists(st.lists(st.floats(0.001, 0.06), max_size=2), max_size=60),
)
def test_what_arrives_within_the_jitter_comes_out_once_and_in_order(first, fates):
    """Each packet's fate is the delays of its copies: none if it is lost, two if it is doubled."""
    fates = [[0], *fates]
    arrivals = sorted((0.02 * n + delay, n) for n, delays in enumerate(fates) for delay in delays)
    order, out = Reorderer(), []
    for now, n in arrivals:
        out += order.push(RtpPacket(sequence_number=(first + n) % 2**16, timestamp=n), now)
    out += order.due(100)
    assert [packet.timestamp for packet, _ in out] == [n for n, fate in enumerate(fates) if fate]
    assert sum(1 + lost for _, lost in out) == out[-1][0].timestamp + 1


@pytest.mark.parametrize("size", [80, 160, 240, 320])
def test_a_lost_packet_is_concealed_at_its_length(size):
    ear = Ear()
    assert ear.take(sound(1, size=size), sound(3, size=size)) == 1
    ear.session.tick(0.07)
    assert (len(b"".join(ear.pieces)) // 2, ear.concealed) == (3 * size, size)
    assert any(ear.pieces[1])


def test_a_new_ssrc_or_a_new_count_is_followed_but_one_stray_is_not():
    ear = Ear()
    assert ear.take(sound(500), sound(9, ssrc=2), sound(10, ssrc=2)) == 3
    assert ear.take(sound(20000, ssrc=2), sound(11, ssrc=2)) == 1
    assert ear.take(*(sound(n, ssrc=2) for n in (50000, 50001, 50002))) == 2


def test_each_press_counts_once_whichever_of_its_packets_arrive():
    ear = Ear()
    ear.take(event(1, 800, 5, marker=1), event(2, 800, 5), event(3, 800, 5, ended=True))
    ear.take(event(3, 800, 5, ended=True), event(4, 800, 5, ended=True))
    ear.take(event(5, 2400, 5, ended=True))
    ear.take(event(6, 4000, 11, marker=1), event(7, 4000 + 0xFFFF, 11))
    assert ear.keys == "55#"


def test_a_change_of_codec_keeps_the_legs_sample_rate():
    ear = Ear()
    tone = (8000 * np.sin(np.arange(8000) * 2 * np.pi * 1000 / 8000)).astype(np.int16)
    ear.take(RtpPacket(9, payload=Transcoder("G722", 8000).encode(tone.tobytes())).serialize())
    heard = np.frombuffer(ear.pieces[0], np.int16)
    assert len(heard) == 8000 and np.abs(np.fft.rfft(heard)).argmax() == 1000


def test_a_phone_behind_nat_is_answered_where_it_sends_from():
    ear = Ear()
    assert not ear.take(sound(1), source=INTRUDER) and ear.sends_to() == PHONE
    assert ear.take(sound(1), source=(NAT, 61000)) and ear.sends_to() == (NAT, 61000)


def test_nobody_takes_over_a_stream_that_flows_even_after_a_refresh():
    ear = Ear()
    ear.take(sound(1), source=(NAT, 61000))
    ear.session.update(stream(), frozenset([NAT]), 0.5)
    assert not ear.take(sound(2), source=(NAT, 62000), now=0.5)
    assert not ear.take(sound(2, ssrc=9), source=(NAT, 62000), now=9)
    assert not ear.take(sound(2), source=INTRUDER, now=9)
    assert ear.sends_to() == (NAT, 61000)


def test_the_signalled_address_wins_over_a_neighbour_who_was_quicker():
    ear, neighbour = Ear(), (PHONE[0], 4444)
    assert not ear.take(sound(1, ssrc=9), source=neighbour)
    assert ear.take(sound(2, ssrc=9), source=neighbour, now=1)
    assert ear.take(sound(1), now=1) and not ear.take(sound(3, ssrc=9), source=neighbour, now=1)
    assert ear.sends_to() == PHONE


def test_a_stream_may_move_when_its_nat_forgets_it_or_its_sdp_says_so():
    ear = Ear()
    ear.take(sound(1), source=(NAT, 61000))
    assert ear.take(sound(2), source=(NAT, 62000), now=2) and ear.sends_to() == (NAT, 62000)
    ear.session.update(stream(("10.0.0.6", 5000)), frozenset([NAT]), 3)
    assert not ear.take(sound(3), source=(NAT, 62000), now=3)
    assert ear.sends_to() == ("10.0.0.6", 5000)


def test_timestamps_keep_time_across_a_hold_and_sequence_numbers_do_not_skip():
    ear = Ear()
    for beat in range(10, 20):
        ear.session.update(stream(sending=not 12 <= beat < 18), frozenset(), 0)
        ear.session.beat(beat, 0)
    packets = [RtpPacket.parse(data) for data, to in ear.sent if to == PHONE]
    assert [(p.timestamp - packets[0].timestamp) % 2**32 for p in packets] == [0, 160, 1280, 1440]
    assert [p.sequence_number - packets[0].sequence_number for p in packets] == [0, 1, 2, 3]
    assert [p.marker for p in packets] == [1, 0, 1, 0]


def test_frames_that_were_encoded_ahead_give_way_to_other_sound_and_another_codec():
    ear, chance = Ear(), np.random.default_rng(0)
    for codec, size in (("PCMU", 5000), ("PCMU", 500), ("PCMA", 0), ("PCMA", 2500)):
        ear.session.update(replace(stream(), codec=codec), frozenset(), 0)
        ear.sent.clear()
        ear.unplayed = pcm = chance.bytes(size)
        for beat in range(10):
            ear.session.beat(beat, 0)
        sent = b"".join(data[12:] for data, to in ear.sent if to == PHONE)
        assert sent == CODECS[codec]().encode(pcm.ljust(3200, b"\0")[:3200])


def test_a_call_in_which_nothing_arrives_is_known_as_one_way():
    ear = Ear()
    for beat in range(200):
        ear.session.beat(beat, 0)
    assert ear.session.is_one_way
    assert ear.take(sound(1)) and not ear.session.is_one_way


def test_reports_tell_what_was_sent_and_lost():
    ear = Ear()
    ear.take(*(sound(n) for n in (65534, 65535, 65537)))
    for beat in range(250):
        ear.session.beat(beat, 0)
    (data,) = (data for data, to in ear.sent if to == PHONE_RTCP)
    report, _ = RtcpPacket.parse(data)
    assert report.sender_info.octet_count == 160 * report.sender_info.packet_count > 0
    received = report.reports[0]
    assert (received.packets_lost, received.highest_sequence) == (1, 65537)


@pytest.mark.parametrize(("swing", "ticks"), [(0, 0), (0.01, 80)])
def test_reported_jitter_goes_by_arrival_though_packets_are_opened_together(swing, ticks):
    ear = Ear()
    for number in range(200):
        ear.take(sound(number), now=0.02 * number + swing * (number % 2))
    ear.session.report(4)
    assert RtcpPacket.parse(ear.sent[-1][0])[0].reports[0].jitter == ticks


def hiss(level, seed=0):
    pcm = np.random.default_rng(seed).normal(0, level, 160).astype(np.int16).tobytes()
    return RtpPacket(payload=PcmuCodec().encode(pcm)).serialize(), PHONE, 0


@pytest.mark.parametrize("noise", [0, 12, 300])
def test_a_lines_noise_can_wait_but_not_a_sound_over_the_prompt_or_a_key(noise):
    backlog = Backlog(stream())
    assert all(backlog.add(hiss(noise, seed), is_interruptible=True) for seed in range(20))
    assert not backlog.add(hiss(2 * noise + 10), is_interruptible=True)
    assert backlog.add(hiss(5000), is_interruptible=False)
    assert not backlog.add((event(1, 800, 5), PHONE, 0), is_interruptible=False)
    assert len(backlog.take()) == 23 and not backlog.take()


def test_what_cannot_be_judged_unopened_does_not_wait_during_a_prompt():
    sealed = stream(their_key=SrtpKey("AEAD_AES_128_GCM", bytes(28)))
    assert not Backlog(sealed).add(hiss(0), is_interruptible=True)


def test_packets_wait_only_while_more_come_and_only_so_many():
    backlog = Backlog(stream())
    waits = [backlog.add(hiss(0), is_interruptible=False) for _ in range(MAX_WAITING)]
    assert waits.index(False) == MAX_WAITING - 1
    assert backlog.is_flowing(0.04) and not backlog.is_flowing(0.06)


@pytest.mark.parametrize("suite", SRTP_SUITES)
def test_srtp_goes_both_ways_and_neither_plain_nor_replayed_packets_pass(suite):
    ours, theirs = (SrtpKey(suite, bytes([n]) * SRTP_SUITES[suite][1]) for n in (1, 2))
    ear = Ear(stream(our_key=ours, their_key=theirs))
    sealed = theirs.session(Policy.SSRC_ANY_OUTBOUND).protect(sound(1))
    assert not ear.take(sound(1)) and ear.take(sealed)
    assert not ear.take(sealed, source=INTRUDER) and ear.sends_to() == PHONE
    assert ear.pieces == [PcmuCodec().decode(b"\x20" * 160)]
    opened = ours.session(Policy.SSRC_ANY_INBOUND).unprotect(ear.sent[0][0])
    assert opened[12:] == b"\xff" * 160 != ear.sent[0][0][12:172]


headers = st.builds(
    struct.Struct("!BBHLL").pack,
    st.sampled_from([0x80, 0x81, 0x90, 0xA0]),
    st.sampled_from([0, 9, 13, 120, 200, 201, 202, 203, 205]),
    st.integers(0, 20) | st.integers(0, 2**16 - 1),
    st.integers(0, 2**32 - 1),
    st.integers(1, 2),
)


@given(st.lists(st.tuples(headers | st.just(b""), st.binary(max_size=80)), max_size=20))
def test_no_packet_from_the_caller_breaks_the_session(parts):
    ear = Ear()
    for beat, (header, rest) in enumerate(parts):
        ear.take(header + rest, now=beat * 0.02)
        ear.take(header + rest, source=PHONE_RTCP, now=beat * 0.02)
        ear.session.beat(beat, beat * 0.02)
    ear.session.report(1)
    assert ear.concealed <= 1600 * len(parts)
    assert ear.take(sound(1, ssrc=3), now=2) and ear.pieces[-1] == PcmuCodec().decode(b"\x20" * 160)
