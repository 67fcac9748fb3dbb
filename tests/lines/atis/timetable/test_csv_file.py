from datetime import date

import pytest

from atisline.errors import UserError
from atisline.lines.atis.flights.facts import Facts
from atisline.lines.atis.timetable.draft import MAX_PROBLEMS
from atisline.lines.atis.timetable.files import read_timetable
from atisline.lines.tables.date_order import DateOrder
from tests.support.airline import DATA, NOW, read_text

HEADER = "airline,flight,origin,destination,departs,arrives,date,days,first_date,last_date,fare\n"
CLEAN = HEADER + (
    "UA,12,BOS,DEN,08:05,10:30,,135,2027-03-01,2027-10-30,1200.50\n"
    "B6,7,SFO,JFK,22:00,06:30,2027-03-04,,,,\n"
)


def test_a_spreadsheets_file_gives_what_a_clean_one_does(tmp_path):
    saved = (
        "\ufeffSummer 2027;;;\r\n\r\n"
        "Flight No.;From;To;Departure;Arrival;Date;Days;Valid from;Valid to;Price;\r\n"
        "ua 0012;bos ;den;8:05 AM;10:30:00;;Mon, Wed, Fri;01/03/2027;30/10/2027;1.200,50 €;\r\n"
        ";;;;;;;;;;\r\n"
        "B67;SFO;JFK;10\u202fpm;6:30+1;04/03/27;-;N/A\r\n"
    )
    assert read_text(tmp_path, saved) == read_text(tmp_path, CLEAN)


def test_dates_that_could_be_read_two_ways_need_their_order(tmp_path):
    text = HEADER + "B6,7,SFO,JFK,22:00,06:30,03/04/2027\n"
    with pytest.raises(UserError, match=r"line 2: date '03/04/2027' .*--date-order"):
        read_text(tmp_path, text)
    (flight,) = read_text(tmp_path, text, date_order=DateOrder.MONTH_FIRST).flights
    assert flight.day == date(2027, 3, 4).toordinal()


@pytest.mark.parametrize(
    "text",
    [
        "year,month,day,dep_time,sched_dep_time,arr_time,sched_arr_time,carrier,flight,origin,dest\n"
        "2013,10,7,NA,2359,NA,5,B6,7,DTW,ORD\n",
        "Year,Month,DayofMonth,DepTime,CRSDepTime,CRSArrTime,UniqueCarrier,FlightNum,Origin,Dest\n"
        "2013,10,7,6,2359,5,B6,7,DTW,ORD\n",
        '"FL_DATE","OP_UNIQUE_CARRIER","OP_CARRIER_FL_NUM","ORIGIN","DEST","CRS_DEP_TIME",'
        '"CRS_ARR_TIME",\n10/7/2013 12:00:00 AM,"B6","7","DTW","ORD","2359","0005",\n',
        "FlightDate,Reporting_Airline,Flight_Number_Reporting_Airline,Origin,Dest,CRSDepTime,"
        "DepTime,CRSArrTime\n2013-10-07,B6,7.0,DTW,ORD,2359.0,,5.0\n",
        "2013,10,7,1,12,2359,20,5,B6,7,N1,68,66,50,15,13,DTW,ORD,235,6,8,\\N,,\\N,NA,NA,NA,NA,NA\n",
    ],
)
def test_on_time_layouts_give_the_scheduled_times(tmp_path, text):
    (flight,) = read_text(tmp_path, text).flights
    assert flight[:5] == ("DTW", date(2013, 10, 7).toordinal(), "ORD", "B6", 7)
    assert (flight.departs, flight.arrives) == (23 * 60 + 59, 24 * 60 + 5)


def test_a_file_with_only_actual_times_is_refused(tmp_path):
    with pytest.raises(UserError, match="no header row with departs, arrives"):
        read_text(tmp_path, "year,month,day,dep_time,arr_time,carrier,flight,origin,dest\n")


def test_midnight_at_the_end_of_a_day_belongs_to_the_next(tmp_path):
    (flight,) = read_text(tmp_path, HEADER + "UA,1,BOS,JFK,24:00,01:10,,Sun\n").flights
    assert (flight.weekdays, flight.departs, flight.arrives) == (1, 0, 70)


def test_a_flight_may_land_before_it_leaves_by_the_clock(airline):
    airline.load(HEADER + "UA,1,ATL,BHM,10:00,09:55,,daily\nUA,2,BOS,JFK,01:20,01:15,2027-11-07\n")
    assert airline.trip(1).minutes == airline.trip(2, date(2027, 11, 7)).minutes == 55


def test_every_problem_is_named_with_its_line(tmp_path):
    rows = {
        "UA,1,BOS,DEN,08:00,10:30,,daily": None,
        "UA,1,BOS,DEN,09:00,11:30,2027-03-05": "already flies on some of these days, by line 2",
        "UA,2,BOS,ZZ9,08:00,10:30,,daily": "ZZ9 is not a known airport",
        "UA,3,BOS,BOS,08:00,10:30,,daily": "leaves from and lands at BOS",
        "UA,4,BOS,DEN,,10:30,,daily": "departs is missing",
        "UA,5,BOS,JFK,10:00,09:30,,daily": "would take 23 hours",
        "UA,6,BOS,JFK,10:00,09:30+0,,daily": "lands before it leaves",
        "UA,7,PHX,LAS,10:00,10:00,,daily": "give each season a row",
        "UA,8,BOS,DEN,08:00,10:30": "neither date nor days",
        "UA,9,BOS,DEN,08:00,10:30,2027-03-05,Mon": "none of its dates",
        "UA,10,BOS,DEN,08:00,10:30,,1,2027-05-01,2027-04-01": "last_date is before",
        "UA,11,BOS,DEN,08:00,10:30,,1,,,-5": "fare_economy '-5' is not an amount",
        "UA,12,BOS,DEN,08:00,10:30,,1,,,1,200": "12 cells, but 11 columns",
        "UA,DL13,BOS,DEN,08:00,10:30,,1": "flight begins with DL",
        "United,14,BOS,DEN,08:00,10:30,,1": "'United' is not an airline's code",
    }
    with pytest.raises(UserError, match="14 problems") as raised:
        read_text(tmp_path, HEADER + "\n".join(rows))
    told = str(raised.value).splitlines()
    for line, cause in enumerate(rows.values(), 2):
        assert not cause or any(f"line {line}: " in text and cause in text for text in told), cause


def test_a_hopeless_file_is_given_up_early(tmp_path):
    with pytest.raises(UserError) as raised:
        read_text(tmp_path, HEADER + "what,is,this\n" * 1000)
    assert len(str(raised.value).splitlines()) == 1 + MAX_PROBLEMS


def test_a_file_without_flights_replaces_nothing(tmp_path):
    with pytest.raises(UserError, match="no passenger flights"):
        read_text(tmp_path, HEADER)


def test_oddities_are_remarked_on(tmp_path):
    row = "UA,1,JFK,LAX,08:00,07:30,,daily\n"
    timetable = read_text(tmp_path, HEADER.replace("fare", "cost") + row * 2)
    assert len(timetable.flights) == 1
    assert [remark.split(": ", 1)[1][:14] for remark in timetable.remarks] == [
        *("columns that a", "faster than an", "repeats anothe")
    ]


def test_published_data_may_have_a_flight_twice_in_a_day(tmp_path):
    timetable = read_text(
        tmp_path,
        "fl_date,carrier,fl_num,origin,dest,crs_dep_time,crs_arr_time\n"
        "2027-03-05,UA,1,BOS,JFK,800,910\n2027-03-05,UA,1,BOS,JFK,1800,1910\n",
    )
    assert [flight.departs for flight in timetable.flights] == [8 * 60]
    assert "line 3: a flight's second departure" in timetable.remarks[0]


def test_nadi_is_an_airport_and_not_an_empty_cell(tmp_path):
    text = HEADER + "FJ,411,NAN,SYD,09:00,12:30,,daily\n"
    assert read_text(tmp_path, text).flights[0].origin == "NAN"
    with pytest.raises(UserError, match="origin is missing"):
        read_text(tmp_path, text.replace("NAN", "NaN"))


def test_a_list_of_airlines_gives_only_whole_names_of_valid_codes(tmp_path):
    paths = [tmp_path / "flights.csv", tmp_path / "airlines.csv"]
    arguments = paths, Facts(DATA, demonstration=False), NOW.date()
    paths[0].write_text(CLEAN)
    paths[1].write_text("Code,Description\nPA (1),Pan Am\nua,United Air Lines Inc.\n")
    timetable = read_timetable(*arguments)
    assert timetable.airline_names == {"UA": "United Air Lines"}
    assert "airlines.csv, line 2: left out" in timetable.remarks[0]
    paths[1].write_text("Code,Description\nUA,Land, Sea and Air\n")
    with pytest.raises(UserError, match="line 2: 3 cells, but 2 columns"):
        read_timetable(*arguments)
    paths[1].write_text("carrier,name,country\nUA,United,US\n")
    with pytest.raises(UserError, match="list of airlines may have only two columns"):
        read_timetable(*arguments)
