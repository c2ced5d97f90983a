select origin,date,hour from weather where temp=(select min(temp) from weather)
